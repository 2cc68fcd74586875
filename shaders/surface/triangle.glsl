// The last step of a traversal: from a word, and a rank among its triangles, down to a cell.

#include "surface/rows.glsl"
#include "surface/table.glsl"

// Halves the cells that may hold a triangle. `at` is (first such cell, rank from there). A binary
// search takes the same steps in every invocation, as a walk along the cells would not.
uvec2 narrow(uvec2 at, uvec3 planes, uint width) {
    uint before = triangles_in(planes, (1u << width) - 1u << at.x);
    return at.y >= before ? uvec2(at.x + width, at.y - before) : at;
}

// The cell within its word, and the triangle's rank within that cell.
uvec2 find_cell(uvec4 rows, uint rank) {
    uvec3 planes = triangle_planes(rows);
    uvec2 at = uvec2(0u, rank);
    for (uint width = 16u; width > 0u; width >>= 1) at = narrow(at, planes, width);
    return at;
}

uvec3 triangle_edges(uvec4 rows, uvec2 at) {
    return case_triangle(cell_case(rows, int(at.x)), at.y).xyz;
}
