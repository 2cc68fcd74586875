// The indexed mesh's faces. Sharing vertices takes no hashing: a vertex's number is its word's
// first along that axis, plus the crossed edges that come before it there.

#include "parallel/range.glsl"
#include "marching_cubes/triangle.glsl"

ARRAY(rg32ui) vertex_offsets;

OUTPUT uvec4 faces[3];  // four faces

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

void run(uint index) {
    uvec2 found[4] = hp_traverse(output_numbers(index)), at[4];
    uvec4 rows[4], leaves[4];
    uvec3 edges[4], face[4];
    for (int i = 0; i < 4; i++) found[i].x = word_at(found[i].x);
    for (int i = 0; i < 4; i++) rows[i] = gather_rows_and_leaves(found[i].x, leaves[i]);
    for (int i = 0; i < 4; i++) at[i] = find_cell(rows[i], found[i].y);
    for (int i = 0; i < 4; i++) edges[i] = triangle_edges(rows[i], at[i]);
    for (int i = 0; i < 4; i++) {
        face[i] = uvec3(
            vertex_number(leaves[i], at[i].x, edges[i].x),
            vertex_number(leaves[i], at[i].x, edges[i].y),
            vertex_number(leaves[i], at[i].x, edges[i].z)
        );
    }
    faces[0] = uvec4(face[0], face[1].x);
    faces[1] = uvec4(face[1].yz, face[2].xy);
    faces[2] = uvec4(face[2].z, face[3]);
}
