// HistoPyramid traversal for a caller's shader. It needs no uniform set, and prefixes every name.
//
// Defines: HP_DEPTH and HP_FIRST_LEAF.

#include "gl/published.glsl"
#include "parallel/step.glsl"

HP_PUBLISHED hp_nodes;

uvec2 hp_locate(uint number) {
    uvec2 at = uvec2(0u, number);
    for (int tier = 0; tier < HP_DEPTH; tier++) {
        at = hp_step(at, hp_fetch(hp_nodes, at.x));
    }
    return uvec2(at.x - uint(HP_FIRST_LEAF), at.y);
}
