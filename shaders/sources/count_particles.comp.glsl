// The base of a HistoPyramid whose outputs are the rows that particles reach.

#include "parallel/base.glsl"
#include "sources/particles.glsl"

void run(uint index) {
    uint five[5];
    for (int child = 0; child < 5; child++) {
        ivec3 counts = ball(hp_element(index, child)).counts;
        five[child] = uint(min(counts.x, 1) * counts.y * counts.z);
    }
    hp_set_counts(index, five);
}
