// Finds the nodes' sides from their centre values. Mask bits past a row's end are zero.

#include "gl/pass.glsl"
#include "samples/nodes.glsl"

uniform vec2 near_values;  // the range of centre values that counts as near

OUTPUT uvec2 sides;

uvec2 texel_sides(ivec3 at) {
    uvec4 stored = fetch_texel(centres, ivec3(min(at.x, first_centre + mc_node_counts.x - 1 >> 2), at.yz));
    uvec4 is_nan = uvec4(greaterThan(stored & 0x7fffffffu, uvec4(0x7f800000u)));
    uvec4 below = (is_nan | uvec4(lessThanEqual(uintBitsToFloat(stored), near_values.yyyy))) << uvec4(0u, 1u, 2u, 3u);
    uvec4 above = (is_nan | uvec4(greaterThanEqual(uintBitsToFloat(stored), near_values.xxxx))) << uvec4(0u, 1u, 2u, 3u);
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
