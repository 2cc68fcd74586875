// Writes the indexed mesh's faces, four to an invocation so that their fetches overlap.

#include "parallel/range.glsl"
#include "marching_cubes/numbering.glsl"

OUTPUT uvec4 faces[3];

void run(uint index) {
    uvec2 found[4] = hp_traverse(output_numbers(index)), at[4];
    uvec4 rows[4], leaves[4];
    uvec3 edges[4], face[4];
    for (int i = 0; i < 4; i++) found[i].x = word_at(found[i].x);
    for (int i = 0; i < 4; i++) rows[i] = gather_rows_and_leaves(found[i].x, leaves[i]);
    for (int i = 0; i < 4; i++) at[i] = find_cell(found[i].x, rows[i], found[i].y);
    for (int i = 0; i < 4; i++) edges[i] = triangle_edges(rows[i], at[i]);
    for (int i = 0; i < 4; i++) {
        face[i] = uvec3(
            vertex_number(found[i].x, rows[i], leaves[i], at[i].x, edges[i].x),
            vertex_number(found[i].x, rows[i], leaves[i], at[i].x, edges[i].y),
            vertex_number(found[i].x, rows[i], leaves[i], at[i].x, edges[i].z)
        );
    }
    faces = packed_rows(face[0], face[1], face[2], face[3]);
}
