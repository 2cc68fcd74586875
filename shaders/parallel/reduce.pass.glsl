// Builds one tier of a HistoPyramid from the totals of the tier below it.

#include "parallel/node.glsl"

ARRAY(r32ui) hp_totals;
uniform uint first_node;
uniform uint children_end;

void run(uint index) {
    uint number = first_node + index, totals[5];
    for (uint i = 0u; i < 5u; i++) {
        uint child = 5u * number + 1u + i;
        uint total = fetch(hp_totals, min(child, children_end - 1u)).x;
        totals[i] = child < children_end ? total : 0u;
    }
    hp_set_node(hp_node(totals));
}
