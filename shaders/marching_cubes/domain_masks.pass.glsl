// Makes each word's masks for domain.glsl, from the nine rows around it.
//
// Cells beyond a brick count, so two bricks agree about the vertices on their seam.

#include "gl/pass.glsl"
#include "marching_cubes/domain.glsl"

ARRAY(rgba32ui) rows;
ARRAY(rgba32ui) crossings;

OUTPUT uvec4 kept;      // the edges along each axis that any kept cell has, and in w those cells
OUTPUT uvec4 interior;  // the inner edges along each axis, and in w the domain's samples

uint row_number(ivec3 place) {
    return uint(place.x + word_counts.x * (place.y + (word_counts.y + 2) * place.z));
}

// Returns two masks of the cells that start in a row, in which bit n is the word's cell n - 1. The
// first has those with no gap. Of those, the second has the cells that are wholly in the box,
// or for an open surface, that have a vertex in it.
uvec2 cells_at(ivec3 place) {
    uint a = row_number(place), b = row_number(place + ivec3(0, 1, 0));
    uint c = row_number(place + ivec3(0, 0, 1)), d = row_number(place + ivec3(0, 1, 1));
    uvec2 cells = fetch(rows, a).xy & fetch(rows, b).xy & fetch(rows, c).xy & fetch(rows, d).xy;
#if CUT && !CLOSED
    uvec3 own = fetch(crossings, a).xyz, along_y = fetch(crossings, b).xyz, along_z = fetch(crossings, c).xyz;
    cells.y = own.x | own.y | own.z | along_y.x | along_y.z | along_z.x | along_z.y | fetch(crossings, d).x;
#endif
    return uvec2(cells.x, cells.x & cells.y);
}

// Takes the cells of a word's own row, and of those before it along y, along z and along both.
// Returns the edges along each axis that any of those cells has, and in w the samples.
uvec4 touched_by(uvec4 cells) {
    uint any_row = cells.x | cells.y | cells.z | cells.w;
    uvec3 along = uvec3(cells.x | cells.z, cells.x | cells.y, any_row);
    return uvec4(any_row >> 1, along | along >> 1) & low_bits(WORD_CELLS);
}

void run(uint word) {
    ivec3 place = unflatten(word, word_counts), own = place + ivec3(0, 1, 1);
    uvec2 a = cells_at(own), b = cells_at(place + ivec3(0, 0, 1));
    uvec2 c = cells_at(place + ivec3(0, 1, 0)), d = cells_at(place);
    uvec4 cells = uvec4(a.y, b.y, c.y, d.y);
    uint in_box = CLOSED == 1 ? fetch(rows, row_number(own)).z : ~0u;
    kept = uvec4(touched_by(cells).xyz, cells.x >> 1);
    interior = uvec4(~touched_by(~cells).xyz, touched_by(uvec4(a.x, b.x, c.x, d.x)).w & in_box);
}
