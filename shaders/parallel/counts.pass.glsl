// The base of a HistoPyramid whose counts are given, a part at a time.

#include "parallel/base.glsl"

ARRAY(r32ui) counts;
uniform uint first_index;

void run(uint index) {
    uint five[5];
    for (int child = 0; child < 5; child++) {
        uint element = hp_element(first_index + index, child) - 5u * first_index;
        five[child] = fetch(counts, element).x;
    }
    hp_set_counts(first_index + index, five);
}
