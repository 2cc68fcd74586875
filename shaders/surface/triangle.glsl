// From a triangle's number to its place: down the pyramid to a word, then on down to a cell.

#include "parallel/locate.glsl"
#include "surface/rows.glsl"
#include "surface/table.glsl"

ARRAY(rgba32ui) word_rows;

struct Triangle {
    uint word;
    int cell;  // within the word
    uvec3 edges;
};

Triangle find_triangle(uint number) {
    uvec2 found = hp_locate(number);
    uvec4 rows = fetch(word_rows, found.x);
    uvec3 planes = triangle_planes(rows);

    // A binary search takes the same steps in every invocation, as a walk along the cells would not.
    int cell = 0;
    uint rank = found.y;
    for (int width = 16; width > 0; width >>= 1) {
        uint before = triangles_in(planes, (1u << width) - 1u << cell);
        cell += rank >= before ? width : 0;
        rank -= rank >= before ? before : 0u;
    }
    return Triangle(found.x, cell, case_triangle(cell_case(rows, cell), rank).xyz);
}
