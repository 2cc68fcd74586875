// Builds part of a HistoPyramid's base from an array of counts.

#include "parallel/base.glsl"

ARRAY(r32ui) counts;
uniform uint first_index;

void run(uint index) {
    uint leaves[5];
    for (int child = 0; child < 5; child++) {
        uint element = hp_element(first_index + index, child) - 5u * first_index;
        leaves[child] = fetch(counts, element).x;
    }
    hp_set_counts(first_index + index, leaves);
}
