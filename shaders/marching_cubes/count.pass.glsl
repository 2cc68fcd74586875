// Counts each word's triangles, to form the base of the pyramid.
//
// Defines: HP_TWINS also counts vertices, in a twin pyramid, for an indexed mesh. A word owns the
// edges that start at its first 31 samples, and each crossed edge has one vertex.

#include "parallel/base.glsl"
#include "marching_cubes/cases.glsl"

uvec2 hp_count(uint leaf, int child) {
    uint listed = word_at(leaf), word = listed & ~MARKED;
    ivec3 origin = word_origin(word);
    uvec4 rows = gather_rows(word, origin);
    uint cells = cells_from(origin) & kept_cells(word);
    ivec3 edges = bitCount(crossed_edges(word, rows, origin));
    uvec2 counts = uvec2(triangles_in(triangle_planes(rows), cells), edges.x + edges.y + edges.z);
    return listed == word ? counts : uvec2(0u);
}
