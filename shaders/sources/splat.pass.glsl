// Splats with atomics: each sample keeps its greatest depth in any ball. Positive floats sort as
// their bits do, and a maximum is the same in any order. splat.geom.glsl needs no atomics.

#include "parallel/range.glsl"
#include "sources/particles.glsl"

layout(r32ui) uniform uimage3D depths;

void splat(uvec2 found) {
    Ball it = ball(found.x);
    ivec3 at = it.first + ivec3(0, divide_exactly(found.y, it.counts.y).yx);
    float squared = row_distance2(it.centre, at.yz), step = cell.x;
    ivec3 start = texture_start;
    int count = squared < it.reach * it.reach ? it.counts.x : 0;
    for (; count > 0; count--, at.x++) {
        float depth = depth_at(it.centre, it.reach, squared, at.x, step);
        if (depth > 0.0) imageAtomicMax(depths, at - start, floatBitsToUint(depth));
    }
}

void run(uint index) {
    uvec2 found[4] = hp_traverse(output_numbers(index));
    splat(found[0]), splat(found[1]), splat(found[2]), splat(found[3]);
}
