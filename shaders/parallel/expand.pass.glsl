// Writes each output's element and rank.

#include "parallel/range.glsl"

OUTPUT uvec2 rows[4];

void run(uint index) {
    rows = hp_traverse(output_numbers(index));
}
