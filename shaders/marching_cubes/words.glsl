// The grid as words. A word holds the signs of 32 samples along x, and stands for the 31 cells
// between them: its last sample is the next word's first.
//
// The grid is the box that is being meshed. A brick's lies within its texture. A closed surface's
// reaches one layer beyond, to outside samples that exist only as sign bits.

#include "gl/array.glsl"
#include "gl/unflatten.glsl"

const int WORD_CELLS = 31;

uniform ivec3 word_counts;  // words in a row, rows in a slice, slices
uniform ivec3 grid_size;    // in samples
uniform ivec3 grid_start;   // in the texture

// Where a word's first sample is in the grid.
ivec3 word_origin(uint word) {
    return unflatten(word, word_counts) * ivec3(WORD_CELLS, 1, 1);
}

// The word that is `offset` rows and slices further on.
uint word_beyond(uint word, ivec2 offset) {
    return word + uint(word_counts.x * (offset.x + word_counts.y * offset.y));
}

uint low_bits(int count) {
    return count >= 32 ? ~0u : (1u << max(count, 0)) - 1u;
}
