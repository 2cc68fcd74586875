// The base of a HistoPyramid whose counts are in a buffer.

#include "parallel/base.glsl"

layout(std430) readonly buffer Counts { uint counts[]; };

void run(uint index) {
    uint five[5];
    for (int child = 0; child < 5; child++) five[child] = counts[hp_element(index, child)];
    hp_set_counts(index, five);
}
