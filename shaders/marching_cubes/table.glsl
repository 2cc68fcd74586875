// The case table lists each case's triangles by their edges. marching_cubes/table.py generates it.

#include "marching_cubes/cases.glsl"
#include "parallel/search.glsl"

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

// Maps a triangle's rank, or number within its word, to (its cell, its rank within that cell).
uvec2 find_cell(uint word, uvec4 rows, uint rank) {
    return search_word(triangle_planes(rows) & kept_cells(word), rank);
}

uvec2 find_cell(uvec4 rows, uint rank) {
    return search_word(triangle_planes(rows), rank);
}

uvec3 triangle_edges(uvec4 rows, uvec2 at) {
    return case_triangle(cell_case(rows, int(at.x)), at.y).xyz;
}
