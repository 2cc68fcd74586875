// Writes the indexed mesh's vertices, four to an invocation. A word's go by axis, then by sample.

#include "parallel/range.glsl"
#include "marching_cubes/cases.glsl"
#include "parallel/search.glsl"
#include "marching_cubes/vertex.glsl"

OUTPUT vec4 positions[3];
OUTPUT vec4 normals[3];
OUTPUT uvec4 seam_edges;  // the edge of each vertex near the grid's faces or the domain's end

// numbering.glsl reads this scatter: the index of a word's first vertex along each axis. All those
// vertices store the same index, which is quicker on llvmpipe than a branch that picks one.
OUTPUT uvec4 offsets[4];

// Returns the sample where a vertex's edge starts, and in w the edge's axis.
ivec4 find_edge(uint number, uvec2 found, out uvec4 offset) {
    uint word = word_at(found.x);
    ivec3 origin = word_origin(word);
    uvec3 crossed = crossed_edges(word, gather_rows(word, origin), origin);
    int rank = int(found.y), along_x = bitCount(crossed.x), in_plane = along_x + bitCount(crossed.y);
    int axis = int(rank >= along_x) + int(rank >= in_plane);
    uint edges = axis == 0 ? crossed.x : axis == 1 ? crossed.y : crossed.z;
    rank -= axis == 0 ? 0 : axis == 1 ? along_x : in_plane;

    offset = uvec4(3u * found.x + uint(axis), number - uint(rank), 0u, 0u);
    return ivec4(origin + ivec3(search_word(uvec3(edges, 0u, 0u), uint(rank)).x, 0, 0), axis);
}

uint seam_edge(ivec4 edge, Vertex vertex) {
    bool near = any(lessThan(min(edge.xyz, grid_size - 1 - edge.xyz), ivec3(2)));
    uint code = 3u * uint(edge.x + grid_size.x * (edge.y + grid_size.y * edge.z)) + uint(edge.w);
#if DOMAIN
    // The mark is as in Mesh.border. An open surface has a cap only where the box just flattens it.
    bool is_inner = is_inner_edge(edge.xyz, edge.w);
    uint mark = vertex.is_cap && (is_inner || CLOSED == 1) ? 2u : is_inner ? 0u : 1u;
    near = near || mark != 0u, code = 3u * code + mark;
#endif
    return near ? code : ~0u;
}

void run(uint index) {
    uvec4 numbers = output_numbers(index);
    uvec2 found[4] = hp_traverse(numbers);
    // This is unrolled by hand, as a compiler may find the loop too long.
    ivec4 p = find_edge(numbers.x, found[0], offsets[0]), q = find_edge(numbers.y, found[1], offsets[1]);
    ivec4 r = find_edge(numbers.z, found[2], offsets[2]), s = find_edge(numbers.w, found[3], offsets[3]);
    Vertex a = edge_vertex(p.xyz, p.w), b = edge_vertex(q.xyz, q.w);
    Vertex c = edge_vertex(r.xyz, r.w), d = edge_vertex(s.xyz, s.w);

    positions = packed_rows(a.position, b.position, c.position, d.position);
    normals = packed_rows(a.normal, b.normal, c.normal, d.normal);
    seam_edges = uvec4(seam_edge(p, a), seam_edge(q, b), seam_edge(r, c), seam_edge(s, d));
}
