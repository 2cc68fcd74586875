// Empty space is skipped in blocks of words, BLOCK_SIDE rows by BLOCK_SIDE slices. A block is mixed
// if its cells may have corners on both sides of the level.

#include "marching_cubes/words.glsl"

const int BLOCK_SIDE = 4;

uniform ivec3 block_counts;

// These locate a block's first and last samples in the texture. Padding lies beyond its ends.
ivec3 block_first(ivec3 block) {
    return grid_start + block * ivec3(WORD_CELLS, BLOCK_SIDE, BLOCK_SIDE);
}

ivec3 block_last(ivec3 block) {
    return min(block_first(block + 1), grid_start + grid_size - 1);
}
