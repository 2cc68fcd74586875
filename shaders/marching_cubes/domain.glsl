// The domain is the part of the grid in which a surface is made. See marching_cubes/domain.py.
// Each word has masks of its 31 samples, and of the cells and the edges that start at those.
//
// A sample beyond the domain is never inside, so the surface has a cap there. An open surface
// keeps only the domain's cells, and the edges of those. Its domain does not end at a crop's box,
// but takes in every cell that has a vertex in the box, and world.glsl draws the other vertices in.
//
// Defines: DOMAIN is 1 if it is less than the whole grid. CLOSED is 1 if the caps are kept.
// CUT is 1 if a crop's box cuts through the cells.

#include "marching_cubes/words.glsl"

#ifndef DOMAIN
#define DOMAIN 0
#define CLOSED 0
#define CUT 0
#endif

#if DOMAIN && !CLOSED

ARRAY(rgba32ui) domain_kept;

uint kept_cells(uint word) { return fetch(domain_kept, word).w; }
uvec3 kept_edges(uint word) { return fetch(domain_kept, word).xyz; }

#else

uint kept_cells(uint word) { return ~0u; }
uvec3 kept_edges(uint word) { return uvec3(~0u); }

#endif

#if DOMAIN

ARRAY(rgba32ui) domain_interior;

// Returns a mask for each axis of the edges that have four of the domain's cells around them.
uvec3 inner_edges(uint word) {
    return fetch(domain_interior, word).xyz;
}

// Returns a mask of a word's 32 samples, the last of which is the next word's first.
uint domain_samples(uint word) {
    uint last = uint(word_counts.x * word_counts.y * word_counts.z - 1);
    return fetch(domain_interior, word).w | fetch(domain_interior, min(word + 1u, last)).w << WORD_CELLS;
}

// Returns one sample's bits of the masks: its three edges', and in w its own.
uvec4 interior_at(ivec3 at) {
    ivec2 in_row = divide_exactly(uint(at.x), WORD_CELLS);
    return fetch(domain_interior, word_beyond(uint(in_row.x), at.yz)) >> in_row.y & 1u;
}

bool in_domain(ivec3 at) {
    return interior_at(at).w != 0u;
}

bool is_inner_edge(ivec3 start, int axis) {
    return interior_at(start)[axis] != 0u;
}

#else

uint domain_samples(uint word) { return ~0u; }

#endif
