// The indexed mesh's faces. Sharing vertices takes no hashing: a vertex's number is its word's
// first, plus the crossed edges that come before it there.

#include "parallel/range.glsl"
#include "surface/triangle.glsl"

ARRAY(rgba32ui) directory;

layout(std430) writeonly buffer Faces { uvec4 faces[]; };

uint vertex_number(uint word, uint cell, uint edge) {
    ivec3 start = edge_start(edge);
    int axis = edge_axis(edge), bit = int(cell) + start.x;
    bool in_next_word = bit == WORD_CELLS;
    uvec4 entry = fetch(directory, word_beyond(word, start.yz) + uint(in_next_word));

    uint lower = in_next_word ? 0u : (1u << bit) - 1u;
    uvec3 earlier = axis == 0 ? uvec3(lower, 0u, 0u)
                  : axis == 1 ? uvec3(~0u, lower, 0u) : uvec3(~0u, ~0u, lower);
    ivec3 counts = bitCount(entry.xyz & earlier);
    return entry.w + uint(counts.x + counts.y + counts.z);
}

void run(uint index) {
    uvec2 found[4] = hp_locate(output_numbers(index)), at[4];
    uvec4 rows[4];
    uvec3 planes[4], edges[4], face[4];
    for (int i = 0; i < 4; i++) rows[i] = gather_rows(found[i].x);
    for (int i = 0; i < 4; i++) planes[i] = triangle_planes(rows[i]), at[i] = uvec2(0u, found[i].y);
    for (uint width = 16u; width > 0u; width >>= 1) {
        for (int i = 0; i < 4; i++) at[i] = narrow(at[i], planes[i], width);
    }
    for (int i = 0; i < 4; i++) edges[i] = triangle_edges(rows[i], at[i]);
    for (int i = 0; i < 4; i++) {
        face[i] = uvec3(
            vertex_number(found[i].x, at[i].x, edges[i].x),
            vertex_number(found[i].x, at[i].x, edges[i].y),
            vertex_number(found[i].x, at[i].x, edges[i].z)
        );
    }
    faces[3u * index] = uvec4(face[0], face[1].x);
    faces[3u * index + 1u] = uvec4(face[1].yz, face[2].xy);
    faces[3u * index + 2u] = uvec4(face[2].z, face[3]);
}
