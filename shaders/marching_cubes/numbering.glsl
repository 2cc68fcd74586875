// Maps a cell's edge to its vertex's index, with no hashing. The index is that of the word's first
// vertex along the edge's axis, plus the number of such edges that are crossed earlier in the word.

#include "marching_cubes/table.glsl"

ARRAY(r32ui) vertex_offsets;

// Works like gather_rows(), and gets the rows' leaves from the same fetches.
uvec4 gather_rows_and_leaves(uint word, out uvec4 leaves) {
    uvec2 a = signs_and_leaf(word);
    uvec2 b = signs_and_leaf(word_beyond(word, ivec2(1, 0)));
    uvec2 c = signs_and_leaf(word_beyond(word, ivec2(0, 1)));
    uvec2 d = signs_and_leaf(word_beyond(word, ivec2(1, 1)));
    leaves = uvec4(a.y, b.y, c.y, d.y);
    return uvec4(a.x, b.x, c.x, d.x);
}

// Both ends of a cell's edge lie in `rows`, so those also show which earlier edges are crossed.
uint vertex_number(uint word, uvec4 rows, uvec4 leaves, uint cell, uint edge) {
    ivec3 start = edge_start(edge);
    int axis = edge_axis(edge), bit = int(cell) + start.x;
    uvec2 row_pair = start.z == 0 ? rows.xy : rows.zw, leaf_pair = start.z == 0 ? leaves.xy : leaves.zw;
    uint row = start.y == 0 ? row_pair.x : row_pair.y, leaf = start.y == 0 ? leaf_pair.x : leaf_pair.y;
    uint far_ends = axis == 0 ? row >> 1 : axis == 1 ? row_pair.y : start.y == 0 ? rows.z : rows.w;
    uvec3 kept = kept_edges(word_beyond(word, start.yz));
    uint crossed = (row ^ far_ends) & (axis == 0 ? kept.x : axis == 1 ? kept.y : kept.z);
    bool in_next_word = bit == WORD_CELLS;
    uint before = in_next_word ? 0u : crossed & (1u << bit) - 1u;
    return fetch(vertex_offsets, 3u * (leaf + uint(in_next_word)) + uint(axis)).x + uint(bitCount(before));
}
