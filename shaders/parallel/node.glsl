// For a pass that makes nodes of a HistoPyramid, each from the totals of its five children.

#include "gl/pass.glsl"

OUTPUT uvec4 node_sums;
OUTPUT uint node_total;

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

void hp_set_node(Node node) {
    node_sums = node.sums, node_total = node.total;
}
