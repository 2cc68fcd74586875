// Turns the root of a HistoPyramid into indirect draw commands, each for a range of its outputs.

#include "gl/pass.glsl"

ARRAY(rg32ui) hp_totals;
ARRAY(rgba32ui) ranges;  // (first output, most outputs to draw, vertices per output)

OUTPUT uint command[5];  // vertices, instances, the first vertex, and zeros

void run(uint index) {
    uvec3 range = fetch(ranges, index).xyz;
    uint count = min(max(fetch(hp_totals, 0u).x, range.x) - range.x, range.y);
    command = uint[](count * range.z, 1u, range.x * range.z, 0u, 0u);
}
