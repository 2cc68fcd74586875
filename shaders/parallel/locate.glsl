// HistoPyramid traversal.

#include "gl/array.glsl"

ARRAY(rgba32ui) hp_nodes;
uniform uint hp_first_leaf;
uniform int hp_depth;

// One tier down: from (node, number among its outputs) to the same for the child that holds it.
uvec2 hp_descend(uvec2 at) {
    uvec4 sums = fetch(hp_nodes, at.x);
    uvec4 passed = uvec4(greaterThanEqual(at.yyyy, sums));
    uvec4 skipped = sums & -passed;
    return uvec2(
        5u * at.x + 1u + (passed.x + passed.y) + (passed.z + passed.w),
        at.y - max(max(skipped.x, skipped.y), max(skipped.z, skipped.w))
    );
}

// The element that an output comes from, and the output's rank among that element's.
uvec2 hp_locate(uint number) {
    uvec2 at = uvec2(0u, number);
    for (int tier = hp_depth; tier > 0; tier--) at = hp_descend(at);
    return uvec2(at.x - hp_first_leaf, at.y);
}
