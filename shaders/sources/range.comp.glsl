// Finds the least and the greatest finite sample.

#include "sources/statistics.glsl"

void run(uint index) {
    ivec2 row = chosen_row(index);
    uint low = ~0u, high = 0u;
    for (int x = sample_counts.x - 1; x >= 0; x--) {
        uint key = key_at(ivec3(x, row));
        low = is_finite(key) ? min(low, key) : low;
        high = is_finite(key) ? max(high, key) : high;
    }
    atomicMin(least, low);
    atomicMax(greatest, high);
}
