// Sign words to triangle counts, the base of the pyramid.

#include "gl/pass.glsl"
#include "parallel/counts.glsl"
#include "surface/rows.glsl"

layout(rgba32ui) writeonly uniform uimage2D word_rows;

void run(uint word) {
    ivec3 origin = word_origin(word);
    uvec4 rows = gather_rows(word, origin);

    bool has_cells = all(lessThan(origin.yz + 1, grid_size.yz));
    uint cells = has_cells ? low_bits(min(grid_size.x - 1 - origin.x, WORD_CELLS)) : 0u;
    uint count = triangles_in(triangle_planes(rows), cells);

    hp_set_count(word, count);
    // Traversal then needs one fetch instead of four, and it never comes to an empty word.
    if (count > 0u) imageStore(word_rows, array_texel(word), rows);
}
