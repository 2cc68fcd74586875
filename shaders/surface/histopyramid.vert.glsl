// The histopyramid mode. There are no attributes: a vertex's number is all that it needs.

#include "parallel/follow.glsl"
#include "surface/project.glsl"
#include "surface/triangle.glsl"
#include "surface/vertex.glsl"

void main() {
    uint number = uint(gl_VertexID) / 3u, corner = uint(gl_VertexID) - 3u * number;
    uvec2 found = hp_follow(number);
    uvec4 rows = gather_rows(found.x);

    uvec3 planes = triangle_planes(rows);
    uvec2 at = uvec2(0u, found.y);
    for (uint width = 16u; width > 0u; width >>= 1) at = narrow(at, planes, width);

    uvec3 edges = triangle_edges(rows, at);
    uint edge = corner == 0u ? edges.x : corner == 1u ? edges.y : edges.z;
    ivec3 cell = word_origin(found.x) + ivec3(at.x, 0, 0);
    Vertex vertex = edge_vertex(cell + edge_start(edge), edge_axis(edge));
    project(vertex.position, vertex.normal);
}
