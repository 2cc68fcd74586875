// Finds a triangle from a word's rows and its rank, which is its number among the word's triangles.

#include "marching_cubes/cases.glsl"
#include "parallel/search.glsl"
#include "marching_cubes/table.glsl"

// Returns (the cell within the word, the triangle's rank within that cell).
uvec2 find_cell(uvec4 rows, uint rank) {
    return search_word(triangle_planes(rows), rank);
}

uvec3 triangle_edges(uvec4 rows, uvec2 at) {
    return case_triangle(cell_case(rows, int(at.x)), at.y).xyz;
}
