// From the values at the nodes' centres to their sides. Beyond a row's end, a mask has neither.

#include "gl/pass.glsl"
#include "parallel/masks.glsl"

VOLUME(rgba32ui) centres;
uniform int first_centre;  // along x: that texture starts on a whole texel
uniform ivec3 mc_node_counts;
uniform vec2 near_values;  // the least and the greatest

OUTPUT uvec2 sides;

uvec2 texel_sides(ivec3 at) {
    uvec4 stored = fetch_texel(centres, ivec3(min(at.x, first_centre + mc_node_counts.x - 1 >> 2), at.yz));
    uvec4 unknown = uvec4(greaterThan(stored & 0x7fffffffu, uvec4(0x7f800000u)));  // NaN
    uvec4 below = (unknown | uvec4(lessThanEqual(uintBitsToFloat(stored), near_values.yyyy))) << uvec4(0u, 1u, 2u, 3u);
    uvec4 above = (unknown | uvec4(greaterThanEqual(uintBitsToFloat(stored), near_values.xxxx))) << uvec4(0u, 1u, 2u, 3u);
    return uvec2(below.x | below.y | below.z | below.w, above.x | above.y | above.z | above.w);
}

void run(uint index) {
    ivec3 place = mask_place(index, mc_node_counts), texel = ivec3(8 * place.x, place.yz);
    uvec2 bits = texel_sides(texel) >> first_centre;
    for (int next = 1; next <= 8; next++) {
        bits |= texel_sides(texel + ivec3(next, 0, 0)) << 1 << 4 * next - first_centre - 1;
    }
    sides = bits & low_bits(mc_node_counts.x - 32 * place.x);
}
