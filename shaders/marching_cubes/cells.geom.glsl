// The geometry-shader mode's second stage emits one cell's triangles.

#include "marching_cubes/project.glsl"
#include "marching_cubes/vertex.glsl"
#include "marching_cubes/table.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 15) out;

flat in ivec4 cell_and_case[];

void main() {
    ivec3 cell = cell_and_case[0].xyz;
    uint cell_case = uint(cell_and_case[0].w);
    if (cell_case != 0u && cell_case != 255u) {
        uint count = min(case_triangle(cell_case, 0u).w, 5u);
        for (uint rank = 0u; rank < count; rank++) {
            uvec4 edges = case_triangle(cell_case, rank);
            for (int corner = 0; corner < 3; corner++) {
                uint edge = edges[corner];
                Vertex vertex = edge_vertex(cell + edge_start(edge), edge_axis(edge));
                project(vertex.position, vertex.normal);
                EmitVertex();
            }
            EndPrimitive();
        }
    }
}
