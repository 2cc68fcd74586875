// HistoPyramid traversal.

#include "gl/array.glsl"

ARRAY(rgba32ui) hp_nodes;
uniform int hp_depth;
uniform uint hp_first_leaf;

// One tier down: from (node, number among its outputs) to the same for the child that holds it.
uvec2 hp_descend(uvec2 at) {
    uvec4 sums = fetch(hp_nodes, at.x);
    uvec2 skipped = uvec2(0u);  // children, and their outputs
    skipped = at.y >= sums.x ? uvec2(1u, sums.x) : skipped;
    skipped = at.y >= sums.y ? uvec2(2u, sums.y) : skipped;
    skipped = at.y >= sums.z ? uvec2(3u, sums.z) : skipped;
    skipped = at.y >= sums.w ? uvec2(4u, sums.w) : skipped;
    return uvec2(5u * at.x + 1u + skipped.x, at.y - skipped.y);
}

// The element that an output comes from, and the output's rank among that element's.
uvec2 hp_locate(uint number) {
    uvec2 at = uvec2(0u, number);
    for (int tier = hp_depth; tier > 0; tier--) at = hp_descend(at);
    return uvec2(at.x - hp_first_leaf, at.y);
}
