// Decided cells to the bases of two pyramids: over their triangles, and over their inner vertices.

#include "parallel/base.glsl"
#include "marching_cubes/trilinear/cell.glsl"

OUTPUT uvec4 vertex_sums;
OUTPUT uint vertex_total;

void run(uint index) {
    uint triangles[5], vertices[5];
    for (int child = 0; child < 5; child++) {
        Cell cell = decided_cell(hp_element(index, child));
        triangles[child] = cell.triangles, vertices[child] = cell.vertices;
    }
    hp_set_counts(index, triangles);
    Node node = hp_base_node(index, vertices);
    vertex_sums = node.sums, vertex_total = node.total;
}
