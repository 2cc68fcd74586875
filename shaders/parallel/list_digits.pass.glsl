// Writes the indices of the buckets' elements.
//
// Defines: DIMENSIONS is the array's number of axes.

#include "parallel/range.glsl"
#include "parallel/digits.glsl"
#include "parallel/search.glsl"

uniform uvec3 shape;

OUTPUT uvec4 rows[DIMENSIONS];  // four rows, end to end

void run(uint index) {
    uvec2 found[4] = hp_traverse(output_numbers(index));
    for (int i = 0; i < 4; i++) {
        uvec2 word = members(found[i].x);
        uint element = 32u * word.x + search_word(uvec3(word.y, 0u, 0u), found[i].y).x;
        for (int axis = DIMENSIONS - 1; axis >= 0; axis--) {
            uint outer = axis == 0 ? 0u : element / shape[axis];
            int at = DIMENSIONS * i + axis;
            rows[at / 4][at % 4] = element - outer * shape[axis];
            element = outer;
        }
    }
}
