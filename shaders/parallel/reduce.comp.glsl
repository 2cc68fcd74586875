// Builds one tier of a HistoPyramid from the totals of the tier below it.

#include "gl/pass.glsl"
#include "parallel/node.glsl"

layout(r32ui) uniform uimage2D hp_totals;
layout(rgba32ui) writeonly uniform uimage2D hp_nodes;
uniform uint first_node;
uniform uint children_end;

void run(uint index) {
    uint number = first_node + index, totals[5];
    for (uint i = 0u; i < 5u; i++) {
        uint child = 5u * number + 1u + i;
        uint total = imageLoad(hp_totals, array_texel(min(child, children_end - 1u))).x;
        totals[i] = child < children_end ? total : 0u;
    }
    Node node = hp_node(totals);
    hp_store(hp_nodes, hp_totals, number, node);
}
