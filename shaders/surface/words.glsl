// The grid as words. A word holds the signs of 32 samples along x, and stands for the 31 cells
// between them: its last sample is the next word's first.
//
// A closed surface pads the grid with one layer of outside samples, which exist only as sign bits.

#include "gl/array.glsl"
#include "gl/unflatten.glsl"

const int WORD_CELLS = 31;

uniform ivec3 word_counts;  // words in a row, rows in a slice, slices
uniform ivec3 grid_size;    // in samples, with the padding
uniform int padding;

// Where a word's first sample is in the padded grid.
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
