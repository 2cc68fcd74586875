// Counts each ambiguous cell's triangles for a pyramid, and its inner vertices for the twin.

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
