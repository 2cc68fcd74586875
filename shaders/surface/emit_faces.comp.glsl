// The indexed mesh's faces, one an invocation. Sharing vertices takes no hashing: a vertex's number
// is its word's first, plus the crossed edges that come before it there.

#include "gl/pass.glsl"
#include "surface/triangle.glsl"

ARRAY(rgba32ui) directory;
uniform uint first_output;

layout(std430) writeonly buffer Faces { uint faces[]; };

uint vertex_number(Triangle triangle, uint edge) {
    ivec3 start = edge_start(edge);
    int axis = edge_axis(edge), bit = triangle.cell + start.x;
    bool in_next_word = bit == WORD_CELLS;
    uvec4 entry = fetch(directory, word_beyond(triangle.word, start.yz) + uint(in_next_word));

    uint lower = in_next_word ? 0u : (1u << bit) - 1u;
    uvec3 earlier = axis == 0 ? uvec3(lower, 0u, 0u)
                  : axis == 1 ? uvec3(~0u, lower, 0u) : uvec3(~0u, ~0u, lower);
    ivec3 counts = bitCount(entry.xyz & earlier);
    return entry.w + uint(counts.x + counts.y + counts.z);
}

void run(uint index) {
    Triangle triangle = find_triangle(first_output + index);
    for (uint corner = 0u; corner < 3u; corner++) {
        faces[3u * index + corner] = vertex_number(triangle, triangle.edges[corner]);
    }
}
