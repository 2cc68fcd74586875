// A pixel from its texels: the opaque surfaces, darkened where they see little sky, under the
// translucent layers. Colours are multiplied by their alpha.
//
// Defines, both optional: OCCLUDED and TRANSLUCENT. SUPERSAMPLING is a pixel's side in texels.

#include "rendering/layers.glsl"
#include "rendering/unproject.glsl"

#ifndef SUPERSAMPLING
#define SUPERSAMPLING 1
#endif

// Their worth, in what they hide. A scan's soft tissue has dozens, and must stay see-through.
const float MAX_LAYERS_BEHIND = 2.0;

uniform sampler2D colours, occlusion, sums, nearest_layers, optical_depths;
uniform ivec2 last_pixel;

out vec4 colour;

// From whichever of the two pixels beside this texel is nearer to it in depth.
float shade(ivec2 pixel, ivec2 within) {
    ivec2 texel = SUPERSAMPLING * pixel + within;
    float depth = depth_at(texel), distance = unprojected(texel, depth).z;
    vec2 own = texelFetch(occlusion, pixel, 0).xy;
    vec2 next = texelFetch(occlusion, min(pixel + within, last_pixel), 0).xy;
    float sky = abs(own.y - distance) <= abs(next.y - distance) ? own.x : next.x;
    return depth < 1.0 ? mix(0.25, 1.0, sky * sky) : 1.0;
}

vec4 over(vec4 paint, vec4 behind) {
    return mix(behind, vec4(paint.rgb, 1.0), paint.a);
}

vec4 under_layers(vec4 opaque, ivec2 texel) {
    Layer nearest = unpacked_layer(texelFetch(nearest_layers, texel, 0));
    vec4 others = max(texelFetch(sums, texel, 0) - weighted(nearest), 0.0);
    vec2 moments = max(texelFetch(optical_depths, texel, 0).xy - optical_depth(nearest), 0.0);
    float depth = min(moments.x, MAX_LAYERS_BEHIND * moments.y / max(moments.x, 1e-6));
    vec3 mean = min(others.rgb / max(others.a, 1e-12), 1.0);
    return over(nearest.paint, over(vec4(mean, 1.0 - exp2(-depth)), opaque));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 sum = vec4(0.0);
    for (int n = 0; n < SUPERSAMPLING * SUPERSAMPLING; n++) {
        ivec2 within = ivec2(n & 1, n >> 1), texel = SUPERSAMPLING * pixel + within;
        vec4 seen = texelFetch(colours, texel, 0);
#ifdef OCCLUDED
        seen.rgb *= shade(pixel, within);
#endif
#ifdef TRANSLUCENT
        seen = under_layers(seen, texel);
#endif
        sum += seen;
    }
    colour = sum / float(SUPERSAMPLING * SUPERSAMPLING);
}
