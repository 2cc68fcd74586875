// From a cell's edge to its vertex in the indexed mesh. Sharing vertices takes no hashing: a vertex's
// number is its word's first along that axis, plus the crossed edges that come before it there.

#include "marching_cubes/cases.glsl"
#include "marching_cubes/table.glsl"

ARRAY(rg32ui) vertex_offsets;

// As gather_rows, with the rows' leaves from the same fetches.
uvec4 gather_rows_and_leaves(uint word, out uvec4 leaves) {
    uvec2 a = signs_and_leaf(word);
    uvec2 b = signs_and_leaf(word_beyond(word, ivec2(1, 0)));
    uvec2 c = signs_and_leaf(word_beyond(word, ivec2(0, 1)));
    uvec2 d = signs_and_leaf(word_beyond(word, ivec2(1, 1)));
    leaves = uvec4(a.y, b.y, c.y, d.y);
    return uvec4(a.x, b.x, c.x, d.x);
}

uint vertex_number(uvec4 leaves, uint cell, uint edge) {
    ivec3 start = edge_start(edge);
    int bit = int(cell) + start.x;
    bool in_next_word = bit == WORD_CELLS;
    uvec2 in_slice = start.z == 0 ? leaves.xy : leaves.zw;
    uint owner = (start.y == 0 ? in_slice.x : in_slice.y) + uint(in_next_word);
    uvec2 entry = fetch(vertex_offsets, 3u * owner + uint(edge_axis(edge))).xy;
    return entry.y + uint(bitCount(entry.x & (in_next_word ? 0u : (1u << bit) - 1u)));
}
