// Builds the base of a HistoPyramid over the nodes of a spatial pyramid.

#include "parallel/base.glsl"
#include "parallel/regions.glsl"

ARRAY(r32ui) nodes;

void run(uint index) {
    uint leaves[5];
    for (int child = 0; child < 5; child++) {
        leaves[child] = uint(bitCount(maximal_children(fetch(nodes, hp_element(index, child)).x)));
    }
    hp_set_counts(index, leaves);
}
