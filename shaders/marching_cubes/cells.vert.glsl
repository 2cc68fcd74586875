// The geometry-shader mode's first stage finds a cell's case. A point is a cell, and an instance a
// slice. Reading the sign words is quicker than eight fetches from the volume.

#include "marching_cubes/cases.glsl"

uniform int first_slice;

flat out ivec4 cell_and_case;

void main() {
    ivec2 row = divide_exactly(uint(gl_VertexID), grid_size.x - 1);
    ivec3 cell = ivec3(row.y, row.x, first_slice + gl_InstanceID);
    ivec2 in_row = divide_exactly(uint(cell.x), WORD_CELLS);
    uint word = word_beyond(uint(in_row.x), cell.yz);
    bool is_kept = (kept_cells(word) >> in_row.y & 1u) != 0u;
    cell_and_case = ivec4(cell, is_kept ? cell_case(gather_rows(word), in_row.y) : 0u);
}
