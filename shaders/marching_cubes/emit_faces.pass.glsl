// The indexed mesh's faces. Sharing vertices takes no hashing: a vertex's number is its word's
// first along that axis, plus the crossed edges that come before it there.

#include "parallel/range.glsl"
#include "marching_cubes/triangle.glsl"

ARRAY(rg32ui) vertex_offsets;

OUTPUT uvec4 faces[3];  // four faces

uvec4 leaves_of_rows(uint word) {
    return uvec4(
        leaf_of(word), leaf_of(word_beyond(word, ivec2(1, 0))),
        leaf_of(word_beyond(word, ivec2(0, 1))), leaf_of(word_beyond(word, ivec2(1)))
    );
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
    uvec4 rows[4];
    uvec3 edges[4], face[4];
    for (int i = 0; i < 4; i++) found[i].x = word_at(found[i].x);
    for (int i = 0; i < 4; i++) rows[i] = gather_rows(found[i].x);
    for (int i = 0; i < 4; i++) at[i] = find_cell(rows[i], found[i].y);
    for (int i = 0; i < 4; i++) edges[i] = triangle_edges(rows[i], at[i]);
    for (int i = 0; i < 4; i++) {
        uvec4 leaves = leaves_of_rows(found[i].x);
        face[i] = uvec3(
            vertex_number(leaves, at[i].x, edges[i].x),
            vertex_number(leaves, at[i].x, edges[i].y),
            vertex_number(leaves, at[i].x, edges[i].z)
        );
    }
    faces[0] = uvec4(face[0], face[1].x);
    faces[1] = uvec4(face[1].yz, face[2].xy);
    faces[2] = uvec4(face[2].z, face[3]);
}
