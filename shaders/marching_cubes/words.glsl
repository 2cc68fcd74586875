// The grid is handled a word at a time, so that one bitwise operation serves 31 cells.
//
// A sample's sign is one bit, set if the sample is inside. A word is a uint with the signs of 32
// samples along x, and stands for the 31 cells between them. Words are numbered x fastest.
//
//     samples   0 1 ... 30 31 32 ... 61 62
//     word 0    0 1 ... 30 31                 <- bit numbers: the words overlap by one sample
//     word 1                0  1 ... 30 31
//
// The grid is the box being meshed. A brick's grid lies within its texture. A closed surface's grid
// has a layer of padding beyond the texture, which exists only as outside signs.
//
// Defines: LISTED restricts the work to the words near the surface, which blocks.py lists.

#include "gl/array.glsl"
#include "parallel/masks.glsl"

const int WORD_CELLS = 31;

uniform ivec3 word_counts;  // words in a row, rows in a slice, slices
uniform ivec3 grid_size;    // in samples
uniform ivec3 grid_start;   // the grid's first sample, counted from the texture's first

// Maps a leaf of the pyramid to its word. A MARKED word is listed only for its neighbours to read.
#ifdef LISTED
ARRAY(r32ui) listed_words;
#define word_at(leaf) fetch(listed_words, leaf).x
#else
#define word_at(leaf) (leaf)
#endif

ivec3 word_origin(uint word) {
    return unflatten(word, word_counts) * ivec3(WORD_CELLS, 1, 1);
}

uint word_beyond(uint word, ivec2 offset) {
    return word + uint(word_counts.x * (offset.x + word_counts.y * offset.y));
}
