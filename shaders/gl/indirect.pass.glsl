// Writes the indirect commands for each slab of a pass whose extent only the GPU knows.

#include "gl/pass.glsl"

ARRAY(rg32ui) counter;
uniform uint times, per, slab_length, group_size, points_each;

OUTPUT uvec4 commands[3];  // see Command in gl/passes/bound.py

void run(uint slab) {
    uint extent = (fetch(counter, 0u).x * times + per - 1u) / per;
    uint first = slab * slab_length, count = min(max(extent, first) - first, slab_length);
    commands[0] = uvec4((count + group_size - 1u) / group_size, 1u, 1u, 0u);
    commands[1] = uvec4(count, 1u, 0u, 0u);
    commands[2] = uvec4(count * points_each, 1u, 0u, 0u);
}
