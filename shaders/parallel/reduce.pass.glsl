// Builds one tier of a HistoPyramid from the totals of the tier below it.

#include "parallel/node.glsl"

uniform uint first_node;
uniform uint leaves_per_child;

void run(uint index) {
    uint number = first_node + index;
    uvec2 totals[5];
    for (uint i = 0u; i < 5u; i++) {
        bool in_use = (5u * index + i) * leaves_per_child < hp_size;
        uvec2 total = fetch(hp_totals, 5u * number + 1u + (in_use ? i : 0u)).xy;
        totals[i] = in_use ? total : uvec2(0u);
    }
    hp_set_node(totals);
}
