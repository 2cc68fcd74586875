// Finds the pairs of neighbours along x that are both known, in the grid's rows and in one more row
// on each side. Bit n stands for a word's samples n - 1 and n.

#include "gl/pass.glsl"
#include "samples/samples.glsl"
#include "marching_cubes/words.glsl"

OUTPUT uint row;

bool is_known(ivec3 at) {
    ivec3 nearest = clamp(at, ivec3(0), sample_counts - 1);
    return !is_nan(sample_at(nearest)) && at == nearest;
}

void run(uint index) {
    ivec3 place = unflatten(index, word_counts + ivec3(0, 2, 2));
    ivec3 first = place * ivec3(WORD_CELLS, 1, 1) + grid_start - ivec3(0, 1, 1);
    uint known = 0u;
    for (int n = 0; n < 32; n++) known |= uint(is_known(first + ivec3(n, 0, 0))) << n;
    row = known & (known << 1 | uint(is_known(first - ivec3(1, 0, 0))));
}
