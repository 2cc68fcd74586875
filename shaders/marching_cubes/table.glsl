// The case table, which marching_cubes/table.py generates.

#include "gl/array.glsl"

ARRAY(rgba32ui) case_table;
uniform bool mirrored;

// An edge of a cell: the corner where it starts (x + 2y + 4z), plus 8 times its axis.
ivec3 edge_start(uint edge) { return ivec3(uvec3(edge) >> uvec3(0u, 1u, 2u) & 1u); }
int edge_axis(uint edge) { return int(edge >> 3); }

// The edges of one of a case's triangles, counter-clockwise from outside in world space.
// w is the number of triangles that the case has.
uvec4 case_triangle(uint cell_case, uint rank) {
    uvec4 entry = fetch(case_table, 5u * cell_case + rank);
    return mirrored ? entry.xzyw : entry;
}
