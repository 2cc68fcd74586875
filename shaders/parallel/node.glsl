// Helpers for a pass that builds HistoPyramid nodes, each from the totals of its five children.
//
// A pyramid may have a twin, which sums other counts of the same elements in the same passes. So a
// total is a pair, whose y is the twin's.
//
// Defines: HP_TWINS sums the twin too. HP_COUNTED reads hp_size from an array.

#include "gl/pass.glsl"

ARRAY(rg32ui) hp_totals;
#ifdef HP_COUNTED
ARRAY(rg32ui) hp_counter;
#define hp_size fetch(hp_counter, 0u).x
#else
uniform uint hp_size;  // the number of leaves in use
#endif

OUTPUT uvec4 node_sums;  // the running sums of the first four children
OUTPUT uvec2 node_totals;
OUTPUT uvec4 twin_sums;

// Adds with saturation, since a sum that wrapped would look like a small one.
uvec2 hp_add(uvec2 a, uvec2 b) {
    return a + min(b, ~a);
}

void hp_set_node(uvec2 children[5]) {
    uvec2 one = children[0], two = hp_add(one, children[1]);
    uvec2 three = hp_add(two, children[2]), four = hp_add(three, children[3]);
    node_sums = uvec4(one.x, two.x, three.x, four.x);
    node_totals = hp_add(four, children[4]);
    twin_sums = uvec4(one.y, two.y, three.y, four.y);
#ifndef HP_TWINS
    node_totals.y = 0u;
#endif
}
