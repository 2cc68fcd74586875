// What is known of a texture's samples from its nodes: cubes of 4 x 4 x 4, laid out on the whole
// grid, each of which was evaluated at its centre. See samples/nodes.py.
//
// A node's sides are two bits: whether it may have samples below the level, and above it. With both
// it is near the surface, and its samples are evaluated.

#include "gl/array.glsl"
#include "parallel/masks.glsl"

const uint INFINITY = 0x7f800000u;

ARRAY(rg32ui) node_sides;  // as masks
uniform ivec3 mc_node_counts;
uniform ivec3 mc_node_phase;  // where the texture's first sample is in its node

ivec3 node_of(ivec3 at) {
    return at + mc_node_phase >> 2;
}

uvec2 sides_in(ivec3 place) {
    return fetch(node_sides, mask_number(place, mc_node_counts)).xy;
}

// Those of 32 nodes along x, from this one on.
uvec2 sides_from(ivec3 node) {
    ivec3 place = ivec3(node.x >> 5, node.yz);
    return sides_in(place) >> (node.x & 31) | sides_in(place + ivec3(1, 0, 0)) << 1 << 31 - (node.x & 31);
}

// Those of the nodes that hold a box of samples, at most 5 rows by 5 slices. In xy, for each node
// along x, what any of them has, and in zw what all have.
uvec4 sides_within(ivec3 from, ivec3 to) {
    ivec3 first = node_of(from), last = node_of(to);
    uvec2 a = sides_from(first), b = sides_from(ivec3(first.x, last.yz));
    uvec2 c = sides_from(ivec3(first.xy, last.z)), d = sides_from(ivec3(first.x, last.y, first.z));
    uint along = low_bits(last.x - first.x + 1);
    return uvec4((a | b | c | d) & along, a & b & c & d | ~along);
}

bool is_evaluated(ivec3 from, ivec3 to) {
    return sides_within(from, to).zw == uvec2(~0u);
}

// Those of the nodes of 32 samples along x, from this one on.
uvec2 sample_sides(ivec3 at) {
    uvec2 nodes = sides_from(node_of(at)), bits = nodes & 255u;
    bits = (bits | bits << 12) & 0x000f000fu;
    bits = (bits | bits << 6) & 0x03030303u;
    bits = (bits | bits << 3) & 0x11111111u;
    int skipped = at.x & 3;
    return 15u * bits >> skipped | 15u * (nodes >> 8 & 1u) << 1 << 31 - skipped;
}
