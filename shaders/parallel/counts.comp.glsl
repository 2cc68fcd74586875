// The base of a HistoPyramid whose counts are in a buffer, which is bound a part at a time.

#include "parallel/base.glsl"

layout(std430) readonly buffer Counts { uint counts[]; };
uniform uint first_index;

void run(uint index) {
    uint five[5];
    for (int child = 0; child < 5; child++) {
        five[child] = counts[hp_element(first_index + index, child) - 5u * first_index];
    }
    hp_set_counts(first_index + index, five);
}
