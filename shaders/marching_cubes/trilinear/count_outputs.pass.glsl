// Counts each ambiguous cell's triangles for a pyramid, and its inner vertices for the twin.

#include "parallel/base.glsl"
#include "marching_cubes/trilinear/cell.glsl"

uvec2 hp_count(uint number, int child) {
    Cell cell = decided_cell(number);
    return uvec2(cell.triangles, cell.vertices);
}
