// Makes each word's masks for domain.glsl, from the nine rows around it.
//
// Cells beyond a brick count, so two bricks agree about the vertices on their seam.

#include "gl/pass.glsl"
#include "marching_cubes/words.glsl"

ARRAY(r32ui) rows;

OUTPUT uvec4 kept;      // the edges along each axis that any of the domain's cells has; its cells
OUTPUT uvec4 interior;  // the edges that four of its cells have; its samples

uint row_at(ivec3 place) {
    return fetch(rows, uint(place.x + word_counts.x * (place.y + (word_counts.y + 2) * place.z))).x;
}

// Returns the domain's cells that start in a row. Bit n is the word's cell n - 1.
uint cells_at(ivec3 place) {
    return row_at(place) & row_at(place + ivec3(0, 1, 0)) & row_at(place + ivec3(0, 0, 1)) & row_at(place + ivec3(0, 1, 1));
}

// Takes the cells of a word's own row, and of those before it along y, along z and along both.
// Returns the edges along each axis that any of those cells has, and in w the samples.
uvec4 touched_by(uvec4 cells) {
    uint any_row = cells.x | cells.y | cells.z | cells.w;
    uvec3 along = uvec3(cells.x | cells.z, cells.x | cells.y, any_row);
    return uvec4(any_row >> 1, along | along >> 1) & low_bits(WORD_CELLS);
}

void run(uint word) {
    ivec3 place = unflatten(word, word_counts);
    uvec4 cells = uvec4(
        cells_at(place + ivec3(0, 1, 1)), cells_at(place + ivec3(0, 0, 1)),
        cells_at(place + ivec3(0, 1, 0)), cells_at(place)
    );
    uvec4 touched = touched_by(cells);
    kept = uvec4(touched.xyz, cells.x >> 1);
    interior = uvec4(~touched_by(~cells).xyz, touched.w);
}
