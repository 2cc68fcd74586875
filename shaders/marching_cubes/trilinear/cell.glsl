// An ambiguous cell, once it has been decided. marching_cubes/trilinear_table.py has the patterns.

#include "gl/array.glsl"

ARRAY(rgba32ui) decided_cells;
ARRAY(rgba32ui) pattern_rows;  // a pattern's triangles, and then its inner vertices

const uint INNER = 24u;  // a triangle's corner is an edge, or this plus an inner vertex's rank

struct Cell {
    uint word, place;  // in that word
    uint signs;        // its case
    uint first_row, triangles, vertices;
};

Cell decided_cell(uint number) {
    uvec4 cell = fetch(decided_cells, number);
    return Cell(cell.x, cell.y, cell.z, cell.w >> 8, cell.w >> 3 & 31u, cell.w & 7u);
}
