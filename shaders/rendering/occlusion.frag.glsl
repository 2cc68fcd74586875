// Estimates ambient occlusion from the horizon in a few directions across the depth texture, as
// in Bavoil, Sainz and Dimitrov, "Image-Space Horizon-Based Ambient Occlusion" (2008).
//
// Each pixel of a 4 x 4 tile uses different directions, and occlusion_blur.frag.glsl averages them.

#include "rendering/unproject.glsl"

const int DIRECTIONS = 4, STEPS = 6;
const float BIAS = 0.12;  // the sine of the lowest horizon that counts, so that facets do not

uniform int supersampling;
uniform float radius;  // in texels
uniform ivec2 last_texel;

out vec2 visibility_and_z;

// Returns a tangent, taken on the side where the surface continues.
vec3 tangent(ivec2 texel, vec3 centre, ivec2 along) {
    vec3 ahead = point_at(min(texel + along, last_texel)) - centre;
    vec3 behind = centre - point_at(max(texel - along, 0));
    bool has_ahead = ahead != vec3(0.0), has_behind = behind != vec3(0.0);
    return has_ahead && (abs(ahead.z) < abs(behind.z) || !has_behind) ? ahead : behind;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), texel = supersampling * pixel;
    float depth = depth_at(texel);
    vec3 centre = unprojected(texel, depth);
    vec3 across = cross(tangent(texel, centre, ivec2(1, 0)), tangent(texel, centre, ivec2(0, 1)));
    vec3 normal = across * inversesqrt(max(dot(across, across), 1e-36));
    vec3 span = radius * (unprojected(texel + ivec2(1, 0), depth) - centre);
    float falloff = 0.25 / dot(span, span);

    int turn = (pixel.x & 3) << 2 | pixel.y & 3;
    float angle = radians(360.0) / float(16 * DIRECTIONS) * (float(turn) + 0.5);
    vec2 direction = radius * vec2(cos(angle), sin(angle));
    float occluded = 0.0;
    for (int ray = 0; ray < (depth < 1.0 ? DIRECTIONS : 0); ray++) {
        float horizon = 0.0, start = (float(7 * turn + 4 * ray & 15) + 1.0) / 16.0;
        for (int step = 0; step < STEPS; step++) {
            float share = (float(step) + start) / float(STEPS);
            ivec2 other = texel + ivec2(direction * (share * share + 2.0 * float(supersampling) / radius));
            other = clamp(other, ivec2(0), last_texel);
            float other_depth = depth_at(other);
            vec3 to = unprojected(other, other_depth) - centre;
            float squared = max(dot(to, to), 1e-24);
            float rise = (dot(normal, to) * inversesqrt(squared) - BIAS) / (1.0 + falloff * squared);
            horizon = max(horizon, other_depth < 1.0 ? rise : 0.0);
        }
        occluded += horizon;
        direction = vec2(-direction.y, direction.x);
    }
    visibility_and_z = vec2(1.0 - occluded / ((1.0 - BIAS) * float(DIRECTIONS)), centre.z);
}
