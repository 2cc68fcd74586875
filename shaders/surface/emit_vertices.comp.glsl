// The indexed mesh's vertices, one an invocation. Within a word they are numbered by axis, and
// then by sample.

#include "gl/pass.glsl"
#include "parallel/locate.glsl"
#include "surface/rows.glsl"
#include "surface/vertex.glsl"

uniform uint first_output;

layout(std430) writeonly buffer Positions { float positions[]; };
layout(std430) writeonly buffer Normals { float normals[]; };

// For each word with vertices: its crossed edges by axis, and its first vertex's number.
layout(rgba32ui) writeonly uniform uimage2D directory;

int nth_set_bit(uint bits, int rank) {
    int bit = 0;
    for (int width = 16; width > 0; width >>= 1) {
        int before = bitCount(bits & (1u << width) - 1u << bit);
        bit += rank >= before ? width : 0;
        rank -= rank >= before ? before : 0;
    }
    return bit;
}

void run(uint index) {
    uvec2 found = hp_locate(first_output + index);
    ivec3 origin = word_origin(found.x);
    uvec3 crossed = crossed_edges(gather_rows(found.x, origin), origin);
    if (found.y == 0u) {
        imageStore(directory, array_texel(found.x), uvec4(crossed, first_output + index));
    }

    int rank = int(found.y), along_x = bitCount(crossed.x), in_plane = along_x + bitCount(crossed.y);
    int axis = int(rank >= along_x) + int(rank >= in_plane);
    uint edges = axis == 0 ? crossed.x : axis == 1 ? crossed.y : crossed.z;
    rank -= axis == 0 ? 0 : axis == 1 ? along_x : in_plane;

    Vertex vertex = edge_vertex(origin + ivec3(nth_set_bit(edges, rank), 0, 0), axis);
    for (uint part = 0u; part < 3u; part++) {
        positions[3u * index + part] = vertex.position[part];
        normals[3u * index + part] = vertex.normal[part];
    }
}
