// Blocks' ranges where only the samples near the surface were evaluated. Each reaches to infinity
// on the sides of the level that its nodes may be on.

#include "gl/pass.glsl"
#include "sources/samples.glsl"
#include "sources/nodes.glsl"
#include "marching_cubes/blocks.glsl"

OUTPUT uvec2 block_range;

void run(uint index) {
    ivec3 block = unflatten(index, block_counts), end = sample_counts - 1;
    ivec3 first = node_of(clamp(block_first(block), ivec3(0), end)), last = node_of(min(block_last(block), end));
    uvec2 sides = sides_from(first) | sides_from(ivec3(first.x, last.yz))
                | sides_from(ivec3(first.xy, last.z)) | sides_from(ivec3(first.x, last.y, first.z));
    sides &= low_bits(last.x - first.x + 1);
    uint lowest = key_of(INFINITY | 0x80000000u), highest = key_of(INFINITY);
    block_range = uvec2(sides.x != 0u ? lowest : highest, sides.y != 0u ? highest : lowest);
}
