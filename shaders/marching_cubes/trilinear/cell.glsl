// Reads an ambiguous cell as decide.pass.glsl left it. trilinear_table.py generates the patterns.

#include "gl/array.glsl"

ARRAY(rgba32ui) decided_cells;
ARRAY(rgba32ui) pattern_rows;  // a pattern's triangles, and then its inner vertices

const uint INNER = 24u;  // a corner is an edge's code, or INNER + an inner vertex's rank

struct Cell {
    uint word, place;  // the cell's word, and its number within that word
    uint signs;        // the cell's case
    uint first_row, triangles, vertices;
};

Cell decided_cell(uint number) {
    uvec4 cell = fetch(decided_cells, number);
    return Cell(cell.x, cell.y, cell.z, cell.w >> 8, cell.w >> 3 & 31u, cell.w & 7u);
}
