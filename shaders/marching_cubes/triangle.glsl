// From a word's rows, and a rank among its triangles, to one triangle.

#include "marching_cubes/cases.glsl"
#include "parallel/search.glsl"
#include "marching_cubes/table.glsl"

// The cell within its word, and the triangle's rank within that cell.
uvec2 find_cell(uvec4 rows, uint rank) {
    return search_word(triangle_planes(rows), rank);
}

uvec3 triangle_edges(uvec4 rows, uvec2 at) {
    return case_triangle(cell_case(rows, int(at.x)), at.y).xyz;
}
