// The histopyramid mode. There are no attributes: a vertex's number is all that it needs.

#include "surface/project.glsl"
#include "surface/triangle.glsl"
#include "surface/vertex.glsl"

void main() {
    uint number = uint(gl_VertexID) / 3u, corner = uint(gl_VertexID) % 3u;
    Triangle triangle = find_triangle(number);
    uint edge = corner == 0u ? triangle.edges.x : corner == 1u ? triangle.edges.y : triangle.edges.z;
    ivec3 cell = word_origin(triangle.word) + ivec3(triangle.cell, 0, 0);
    Vertex vertex = edge_vertex(cell + edge_start(edge), edge_axis(edge));
    project(vertex.position, vertex.normal);
}
