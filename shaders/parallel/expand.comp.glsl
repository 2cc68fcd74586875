// Each output's element and rank.

#include "parallel/range.glsl"

layout(std430) writeonly buffer Rows { uvec2 rows[]; };

void run(uint index) {
    uvec2 found[4] = hp_traverse(output_numbers(index));
    for (uint i = 0u; i < 4u; i++) rows[4u * index + i] = found[i];
}
