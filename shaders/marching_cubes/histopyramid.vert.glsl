// The histopyramid mode (Dyken et al. 2008). There are no attributes: a vertex's number leads to
// its word, its cell, its triangle and its edge.
//
// Defines: BY_NODE, if given, colours each triangle by its node in one tier.

#include "parallel/traverse.glsl"
#include "marching_cubes/project.glsl"
#include "marching_cubes/triangle.glsl"
#include "marching_cubes/vertex.glsl"

#ifdef BY_NODE
uniform uint words_per_node;
flat out vec3 node_color;
#endif

void main() {
    uint number = uint(gl_VertexID) / 3u, corner = uint(gl_VertexID) - 3u * number;
    uvec2 found = hp_traverse(number);
    found.x = word_at(found.x);
    uvec4 rows = gather_rows(found.x);
    uvec2 at = find_cell(rows, found.y);

    uvec3 edges = triangle_edges(rows, at);
    uint edge = corner == 0u ? edges.x : corner == 1u ? edges.y : edges.z;
    ivec3 cell = word_origin(found.x) + ivec3(at.x, 0, 0);
    Vertex vertex = edge_vertex(cell + edge_start(edge), edge_axis(edge));
    project(vertex.position, vertex.normal);
#ifdef BY_NODE
    // Steps of the golden ratio around the hues keep neighbouring nodes apart.
    float hue = float(found.x / words_per_node * 0x9e3779b9u) / 4294967296.0;
    node_color = 0.45 + 0.38 * cos(radians(360.0) * (hue - vec3(0.0, 1.0, 2.0) / 3.0));
#endif
}
