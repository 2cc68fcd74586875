// Fills a HistoPyramid's base with each particle's count of rows, or with BY_SLICE of slices.

#include "parallel/base.glsl"
#include "sources/particles.glsl"

void run(uint index) {
    uint five[5];
    for (int child = 0; child < 5; child++) {
        ivec3 counts = ball(hp_element(index, child)).counts;
        five[child] = uint(min(counts.x, 1) * (BY_SLICE == 1 ? min(counts.y, 1) : counts.y) * counts.z);
    }
    hp_set_counts(index, five);
}
