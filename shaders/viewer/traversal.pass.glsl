// Records one triangle's traversal of the pyramid, using the same functions as the draw.

#include "gl/pass.glsl"
#include "parallel/pyramid.glsl"
#include "marching_cubes/table.glsl"

uniform uint triangle;

// Row n is the step down from tier n: the node's running sums, its total, its index, the triangle's
// rank in it and the chosen child. The last row holds the cell and the case that are reached.
OUTPUT uvec4 row[2];

void run(uint tier) {
    uint triangles = fetch(hp_totals, 0u).x;
    row = uvec4[](uvec4(0u), uvec4(0u));
    if (triangles == 0u) return;

    uvec2 at = uvec2(0u, min(triangle, triangles - 1u));
    for (int above = 0; above < min(int(tier), hp_depth); above++) at = hp_child(at);
    if (int(tier) < hp_depth) {
        row[0] = fetch(hp_nodes, at.x);
        row[1] = uvec4(fetch(hp_totals, at.x).x, at, hp_child(at).x - 5u * at.x - 1u);
        return;
    }
    uint word = at.x - hp_first_leaf;
    uvec4 rows = gather_rows(word);
    uvec2 within = find_cell(rows, at.y);
    uint case_number = cell_case(rows, int(within.x));
    row[0] = uvec4(word_origin(word) + ivec3(within.x, 0, 0) + grid_start, case_number);
    row[1] = uvec4(word, at.y, within.y, case_triangle(case_number, 0u).w);
}
