// The case table lists each case's triangles by their edges. marching_cubes/table.py generates it.

#include "gl/array.glsl"

ARRAY(rgba32ui) case_table;
uniform bool mirrored;

// A cell's edge is coded as the corner where it starts (x + 2y + 4z), plus 8 times its axis.
ivec3 edge_start(uint edge) { return ivec3(uvec3(edge) >> uvec3(0u, 1u, 2u) & 1u); }
int edge_axis(uint edge) { return int(edge >> 3); }

// Returns a triangle's edges, counter-clockwise from outside, and in w the case's triangle count.
uvec4 case_triangle(uint cell_case, uint rank) {
    uvec4 entry = fetch(case_table, 5u * cell_case + rank);
    return mirrored ? entry.xzyw : entry;
}
