// Writes the ambiguous cells' faces, four to an invocation.

#include "parallel/range.glsl"
#include "marching_cubes/numbering.glsl"
#include "marching_cubes/trilinear/cell.glsl"

ARRAY(r32ui) first_inner_vertices;  // the index of each cell's first inner vertex

OUTPUT uvec4 faces[3];

uvec3 face_of(uvec2 found) {
    Cell cell = decided_cell(found.x);
    uvec3 corners = fetch(pattern_rows, cell.first_row + found.y).xyz, face;
    uint first_inner = fetch(first_inner_vertices, found.x).x;
    uvec4 leaves;
    uvec4 rows = gather_rows_and_leaves(cell.word, leaves);
    for (int i = 0; i < 3; i++) {
        uint on_edge = vertex_number(cell.word, rows, leaves, cell.place, corners[i] < INNER ? corners[i] : 0u);
        face[i] = corners[i] < INNER ? on_edge : first_inner + corners[i] - INNER;
    }
    return mirrored ? face.xzy : face;
}

void run(uint index) {
    uvec2 found[4] = hp_traverse(output_numbers(index));
    faces = packed_rows(face_of(found[0]), face_of(found[1]), face_of(found[2]), face_of(found[3]));
}
