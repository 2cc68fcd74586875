// Resolves texels to a pixel: the opaque surfaces, darkened by ambient occlusion, under the
// translucent layers. Colours have premultiplied alpha.
//
// Defines: SUPERSAMPLING is a pixel's side in texels. TRANSLUCENT is defined if there are layers.

#include "rendering/layers.glsl"
#include "rendering/unlit.glsl"
#include "rendering/unproject.glsl"

uniform sampler2D colors, occlusion;
uniform ivec2 last_pixel;

out vec4 color;

// Takes the occlusion from whichever of two adjacent pixels is nearer to this texel in depth.
float shade(ivec2 pixel, ivec2 within) {
    ivec2 texel = SUPERSAMPLING * pixel + within;
    float depth = depth_at(texel), distance = unprojected(texel, depth).z;
    vec2 own = texelFetch(occlusion, pixel, 0).xy;
    vec2 next = texelFetch(occlusion, min(pixel + within, last_pixel), 0).xy;
    float visibility = abs(own.y - distance) <= abs(next.y - distance) ? own.x : next.x;
    return depth < 1.0 ? mix(0.25, 1.0, visibility * visibility) : 1.0;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 sum = vec4(0.0);
    for (int n = 0; n < SUPERSAMPLING * SUPERSAMPLING; n++) {
        ivec2 within = ivec2(n & 1, n >> 1), texel = SUPERSAMPLING * pixel + within;
        vec4 seen = texelFetch(colors, texel, 0);
        bool is_unlit = abs(seen.a - UNLIT) < 0.5 / 255.0;
        seen = vec4(is_unlit ? seen.rgb : seen.rgb * shade(pixel, within), ceil(seen.a));
#ifdef TRANSLUCENT
        vec4 layers = layers_at(texel);
        seen = layers + (1.0 - layers.a) * seen;
#endif
        sum += seen;
    }
    color = sum / float(SUPERSAMPLING * SUPERSAMPLING);
}
