// A node is a cube of 4 x 4 x 4 samples, aligned to the whole grid and evaluated at its centre.
// See samples/nodes.py.
//
// A node's sides are two bits: it may have samples below the level (x), and above it (y). A node
// with both is near the surface, and its samples are evaluated.

#include "gl/array.glsl"
#include "parallel/masks.glsl"

const uint INFINITY = 0x7f800000u;

VOLUME(rgba32ui) centres;
uniform int first_centre;  // the first node's x in `centres`, which starts on a whole texel
ARRAY(rg32ui) node_sides;  // bit masks of 32 nodes along x
uniform ivec3 mc_node_counts;
uniform ivec3 mc_node_phase;  // the offset of the texture's first sample in its node

ivec3 node_of(ivec3 at) {
    return at + mc_node_phase >> 2;
}

uvec2 sides_in(ivec3 place) {
    return fetch(node_sides, mask_number(place, mc_node_counts)).xy;
}

// Returns the sides of 32 nodes along x, starting at `node`.
uvec2 sides_from(ivec3 node) {
    ivec3 place = ivec3(node.x >> 5, node.yz);
    return sides_in(place) >> (node.x & 31) | sides_in(place + ivec3(1, 0, 0)) << 1 << 31 - (node.x & 31);
}

// Combines the sides of the nodes that cover a box of at most 5 rows by 5 slices. For each node
// along x, xy is their OR and zw their AND.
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

// Returns the nodes' sides for 32 samples along x, starting at `at`.
uvec2 sample_sides(ivec3 at) {
    uvec2 nodes = sides_from(node_of(at)), bits = nodes & 255u;
    bits = (bits | bits << 12) & 0x000f000fu;
    bits = (bits | bits << 6) & 0x03030303u;
    bits = (bits | bits << 3) & 0x11111111u;
    int skipped = at.x & 3;
    return 15u * bits >> skipped | 15u * (nodes >> 8 & 1u) << 1 << 31 - skipped;
}
