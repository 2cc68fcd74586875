// Finds an interval's entry point, by traversing with its first and last outputs until they part.

#include "gl/pass.glsl"
#include "parallel/traverse.glsl"

OUTPUT uvec4 entry_point;

void run(uint interval) {
    uint total = hp_total();
    int bits = interval_bits(total);
    uint start = interval << bits, end = min(start + (1u << bits) - 1u, total - 1u);

    uvec2 first = uvec2(0u, start), last = uvec2(0u, end);
    uvec4 entry = uvec4(0u, 0u, hp_depth, 0u);
    for (int tier = start < total ? hp_depth : 0; tier > 1 && first.x == last.x; tier--) {
        first = hp_child(first);
        last = hp_child(last);
        if (first.x == last.x) entry.xyz = uvec3(first.x, start - first.y, tier - 1);
    }
    entry_point = entry;
}
