// The indices of the buckets' elements.
//
// Defines: DIMENSIONS is the array's number of axes.

#include "parallel/digits.glsl"
#include "parallel/range.glsl"
#include "parallel/search.glsl"

layout(std430) writeonly buffer Rows { uint rows[]; };
uniform uvec3 shape;

void run(uint index) {
    uvec2 found[4] = hp_traverse(output_numbers(index));
    for (uint i = 0u; i < 4u; i++) {
        uvec2 word = members(found[i].x);
        uint element = 32u * word.x + search_word(uvec3(word.y, 0u, 0u), found[i].y).x;
        uint row = uint(DIMENSIONS) * (4u * index + i);
        for (int axis = DIMENSIONS - 1; axis > 0; axis--) {
            uint further = element / shape[axis];
            rows[row + uint(axis)] = element - further * shape[axis];
            element = further;
        }
        rows[row] = element;
    }
}
