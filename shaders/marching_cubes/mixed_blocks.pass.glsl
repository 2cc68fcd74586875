// Tests the blocks' ranges against the level, and writes a bit for each block that is mixed.

#include "gl/pass.glsl"
#include "samples/samples.glsl"
#include "marching_cubes/blocks.glsl"

ARRAY(rg32ui) block_ranges;

OUTPUT uint mask;

void run(uint index) {
    ivec3 place = mask_place(index, block_counts), start = ivec3(32 * place.x, place.yz);
    uint first = uint(start.x + block_counts.x * (start.y + block_counts.y * start.z));
    uint first_inside = inside_keys.x, end_inside = inside_keys.x + inside_keys.y;
    int count = min(block_counts.x - start.x, 32);

    uint some_inside = 0u, some_outside = 0u;
    for (int x = 0; x < count; x++) {
        uvec2 range = fetch(block_ranges, first + uint(x)).xy;
        some_inside |= uint(range.y >= first_inside && range.x < end_inside) << x;
        some_outside |= uint(range.x < first_inside || range.y >= end_inside) << x;
    }

    // The padding counts as outside. Along x, the last two blocks may both reach it.
    ivec3 low = block_first(start), high = block_last(start);
    bool whole_row = any(lessThan(low.yz, ivec2(0))) || any(greaterThanEqual(high.yz, sample_counts.yz));
    bool far_end = grid_start.x + grid_size.x > sample_counts.x;
    uint caps = uint(low.x < 0) | (far_end ? ~low_bits((grid_size.x - 2) / WORD_CELLS - start.x) : 0u);
    mask = some_inside & (whole_row ? ~0u : some_outside | caps);
}
