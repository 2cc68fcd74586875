// Finds the keys of the least and greatest finite sample in each row.

#include "samples/statistics.glsl"

OUTPUT uvec2 range;

void run(uint index) {
    ivec2 row = chosen_row(index);
    uint low = ~0u, high = 0u;
    for (int x = sample_counts.x - 1; x >= 0; x--) {
        uint stored = sample_at(ivec3(x, row));
        low = is_finite(stored) ? min(low, key_of(stored)) : low;
        high = is_finite(stored) ? max(high, key_of(stored)) : high;
    }
    range = uvec2(low, high);
}
