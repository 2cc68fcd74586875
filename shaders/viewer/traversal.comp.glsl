// Records one triangle's traversal of the pyramid, with the steps that the surface itself takes.

#include "gl/pass.glsl"
#include "parallel/pyramid.glsl"
#include "marching_cubes/triangle.glsl"

ARRAY(r32ui) hp_totals;
uniform uint triangle;

struct Step {
    uvec4 sums;
    uint total, node, rank, child;
};

layout(std430) writeonly buffer Traversal {
    ivec3 cell;
    uint case_number, word, rank_in_word, rank_in_cell, triangles_in_cell;
    Step steps[];
};

void run(uint index) {
    uvec2 at = uvec2(0u, min(triangle, max(fetch(hp_totals, 0u).x, 1u) - 1u));
    for (int tier = 0; tier < hp_depth; tier++) {
        uvec2 next = hp_child(at);
        uint total = fetch(hp_totals, at.x).x;
        steps[tier] = Step(fetch(hp_nodes, at.x), total, at.x, at.y, next.x - 5u * at.x - 1u);
        if (total == 0u) return;
        at = next;
    }
    uint found = at.x - hp_first_leaf;
    uvec4 rows = gather_rows(found);
    uvec2 within = find_cell(rows, at.y);

    cell = word_origin(found) + ivec3(within.x, 0, 0) + grid_start;
    case_number = cell_case(rows, int(within.x));
    word = found;
    rank_in_word = at.y;
    rank_in_cell = within.y;
    triangles_in_cell = case_triangle(cell_case(rows, int(within.x)), 0u).w;
}
