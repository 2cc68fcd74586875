// Making a node of a HistoPyramid from the totals of its five children.

#include "gl/array.glsl"

struct Node {
    uvec4 sums;  // running, of the first four children
    uint total;
};

// Saturates: a sum that wrapped would pass for a small one.
uint hp_add(uint a, uint b) {
    return a + min(b, ~a);
}

Node hp_node(uint children[5]) {
    uvec4 sums = uvec4(children[0]);
    sums.y = hp_add(sums.x, children[1]);
    sums.z = hp_add(sums.y, children[2]);
    sums.w = hp_add(sums.z, children[3]);
    return Node(sums, hp_add(sums.w, children[4]));
}

#define hp_store(nodes, totals, number, node) \
    imageStore(nodes, array_texel(number), node.sums); \
    imageStore(totals, array_texel(number), uvec4(node.total))
