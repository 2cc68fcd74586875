// The grid as words. A word holds the signs of 32 samples along x, and stands for the 31 cells
// between them: its last sample is the next word's first.
//
// The grid is the box that is being meshed. A brick's lies within its texture. A closed surface's
// reaches one layer beyond, to outside samples that exist only as sign bits.
//
// Defines: LISTED, if given, leaves out all words but those that marching_cubes/blocks.py has listed.

#include "gl/array.glsl"
#include "parallel/masks.glsl"

const int WORD_CELLS = 31;

uniform ivec3 word_counts;  // words in a row, rows in a slice, slices
uniform ivec3 grid_size;    // in samples
uniform ivec3 grid_start;   // in the texture

// The word that a leaf of the pyramid stands for. It is MARKED if it is listed only for its signs.
#ifdef LISTED
ARRAY(r32ui) listed_words;
#define word_at(leaf) fetch(listed_words, leaf).x
#else
#define word_at(leaf) (leaf)
#endif

// Where a word's first sample is in the grid.
ivec3 word_origin(uint word) {
    return unflatten(word, word_counts) * ivec3(WORD_CELLS, 1, 1);
}

// The word that is `offset` rows and slices further on.
uint word_beyond(uint word, ivec2 offset) {
    return word + uint(word_counts.x * (offset.x + word_counts.y * offset.y));
}
