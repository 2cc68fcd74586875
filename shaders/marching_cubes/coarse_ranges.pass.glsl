// Replaces block_ranges.pass.glsl if only a narrow band was evaluated. A block's range reaches to
// infinity on each side of the level where its nodes may have samples.

#include "gl/pass.glsl"
#include "samples/samples.glsl"
#include "samples/nodes.glsl"
#include "marching_cubes/blocks.glsl"

OUTPUT uvec2 block_range;

void run(uint index) {
    ivec3 block = unflatten(index, block_counts), end = sample_counts - 1;
    uvec2 sides = sides_within(clamp(block_first(block), ivec3(0), end), min(block_last(block), end)).xy;
    uint lowest = key_of(INFINITY | 0x80000000u), highest = key_of(INFINITY);
    block_range = uvec2(sides.x != 0u ? lowest : highest, sides.y != 0u ? highest : lowest);
}
