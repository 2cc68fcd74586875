// The histopyramid mode (Dyken et al. 2008) draws the surface without ever storing a mesh. The draw
// call has no attributes, only a count: three vertices for each triangle in the pyramid. Each
// vertex finds out from its own number which grid edge it lies on.
//
// Defines: TINTED colours each triangle by its node in one tier of the pyramid.

#include "parallel/traverse.glsl"
#include "marching_cubes/project.glsl"
#include "marching_cubes/table.glsl"
#include "marching_cubes/vertex.glsl"

#ifdef TINTED
uniform uint words_per_node;
flat out vec3 node_color;
#endif

void main() {
    uint triangle = uint(gl_VertexID) / 3u, corner = uint(gl_VertexID) - 3u * triangle;

    // Descend the pyramid to the word that makes this triangle, then search the word for the cell.
    uvec2 found = hp_traverse(triangle);  // (leaf, rank among its triangles)
    uint word = word_at(found.x);
    uvec4 rows = gather_rows(word);
    uvec2 at = find_cell(word, rows, found.y);  // (cell, rank among its triangles)

    // The case table names the triangle's three edges, and this vertex lies on one of them.
    uvec3 edges = triangle_edges(rows, at);
    uint edge = corner == 0u ? edges.x : corner == 1u ? edges.y : edges.z;
    ivec3 cell = word_origin(word) + ivec3(at.x, 0, 0);
    Vertex vertex = edge_vertex(cell + edge_start(edge), edge_axis(edge));
    project(vertex.position, vertex.normal);
#ifdef TINTED
    // Stepping the hue by the golden ratio gives neighbouring nodes distinct colours.
    float hue = float(word / words_per_node * 0x9e3779b9u) / 4294967296.0;
    node_color = 0.45 + 0.38 * cos(radians(360.0) * (hue - vec3(0.0, 1.0, 2.0) / 3.0));
#endif
}
