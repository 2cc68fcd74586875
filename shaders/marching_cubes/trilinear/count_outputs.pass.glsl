// Decided cells to the base of a pyramid over their triangles, whose twin counts their inner vertices.

#include "parallel/base.glsl"
#include "marching_cubes/trilinear/cell.glsl"

void run(uint index) {
    uvec2 counts[5];
    for (int child = 0; child < 5; child++) {
        Cell cell = decided_cell(hp_element(index, child));
        counts[child] = uvec2(cell.triangles, cell.vertices);
    }
    hp_set_counts(index, counts);
}
