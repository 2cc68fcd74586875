// Resamples the volume at a lattice of points on a plane, on value_of()'s scale.
//
// Defines: NEAREST is 1 for labels, which must not be blended. UNEVEN is 1 if an array has each
// point's place in the grid, which is otherwise an affine function of its column and row.

#include "samples/samples.glsl"

uniform ivec3 texture_start;
#if UNEVEN
ARRAY(rgba32ui) indices;
uniform int width;
#else
uniform mat3 to_indices;
#endif

out float value;

const float LARGEST = 2e37;  // it stands in for an infinity, which cannot be blended

void main() {
    ivec2 point = ivec2(gl_FragCoord.xy);
#if UNEVEN
    vec3 place = uintBitsToFloat(fetch(indices, uint(point.y * width + point.x)).xyz);
#else
    vec3 place = to_indices * vec3(point, 1.0);
#endif
    place -= vec3(texture_start);
    vec3 last = vec3(sample_counts - 1), within = clamp(place, vec3(0.0), last);
    vec3 cell = min(floor(within), last - 1.0), shares = within - cell;
#if NEAREST
    shares = step(0.5, shares);
#endif

    float sum = 0.0, known = 0.0, least = LARGEST, most = -LARGEST;
    for (int n = 0; n < 8; n++) {
        ivec3 corner = ivec3(n, n >> 1, n >> 2) & 1;
        uint stored = sample_at(ivec3(cell) + corner);
        vec3 weights = mix(1.0 - shares, shares, vec3(corner));
        float weight = is_nan(stored) ? 0.0 : weights.x * weights.y * weights.z;
        float own = clamp(value_of(is_nan(stored) ? 0u : stored), -LARGEST, LARGEST);
        sum += weight * own, known += weight;
        least = min(least, weight > 0.0 ? own : LARGEST), most = max(most, weight > 0.0 ? own : -LARGEST);
    }
#if UNEVEN  // a stack of shifted slices does not fill its polygon
    if (any(greaterThan(abs(place - within), vec3(0.5)))) known = 0.0;
#endif
    // Rounding must not take a region of equal samples across a level that equals them.
    value = known >= 0.5 ? clamp(sum / known, least, most) : uintBitsToFloat(0x7fc00000u);
}
