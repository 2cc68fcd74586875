// Builds one tier of a HistoPyramid from the totals of the tier below it.

#include "gl/array.glsl"
#include "gl/pass.glsl"

layout(r32ui) uniform uimage2D hp_totals;
layout(rgba32ui) writeonly uniform uimage2D hp_nodes;
uniform uint first_node;
uniform uint children_end;

// Saturates: a sum that wrapped would pass for a small one.
uint plus_child(uint sum, uint child) {
    uint total = imageLoad(hp_totals, array_texel(min(child, children_end - 1u))).x;
    return sum + min(child < children_end ? total : 0u, ~sum);
}

void run(uint index) {
    uint node = first_node + index;
    uvec4 sums;
    sums.x = plus_child(0u, 5u * node + 1u);
    sums.y = plus_child(sums.x, 5u * node + 2u);
    sums.z = plus_child(sums.y, 5u * node + 3u);
    sums.w = plus_child(sums.z, 5u * node + 4u);
    imageStore(hp_nodes, array_texel(node), sums);
    imageStore(hp_totals, array_texel(node), uvec4(plus_child(sums.w, 5u * node + 5u)));
}
