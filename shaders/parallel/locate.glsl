// A HistoPyramid, as a caller's shader reads it. It needs no uniform set, and every name is prefixed.
//
// Defines: HP_UNIT, HP_DEPTH and HP_FIRST_LEAF.

#include "parallel/step.glsl"

layout(binding = HP_UNIT) uniform usampler2D hp_nodes;

uvec2 hp_locate(uint number) {
    uvec2 at = uvec2(0u, number);
    for (int tier = 0; tier < HP_DEPTH; tier++) {
        at = hp_step(at, texelFetch(hp_nodes, ivec2(at.x & 16383u, at.x >> 14), 0));
    }
    return uvec2(at.x - uint(HP_FIRST_LEAF), at.y);
}
