// The base of a HistoPyramid over buckets.

#include "parallel/base.glsl"
#include "parallel/digits.glsl"

void run(uint index) {
    uint five[5];
    for (int child = 0; child < 5; child++) {
        five[child] = uint(bitCount(members(hp_element(index, child)).y));
    }
    hp_set_counts(index, five);
}
