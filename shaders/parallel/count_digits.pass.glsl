// Builds the base of a HistoPyramid over buckets.

#include "parallel/base.glsl"
#include "parallel/digits.glsl"

void run(uint index) {
    uint leaves[5];
    for (int child = 0; child < 5; child++) {
        leaves[child] = uint(bitCount(members(hp_element(index, child)).y));
    }
    hp_set_counts(index, leaves);
}
