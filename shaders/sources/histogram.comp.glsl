// Counts finite samples into equal bins across their range.

#include "sources/statistics.glsl"

float value_of_key(uint key) {
    return value_of(SAMPLE_BITS < 32 ? key : key ^ (uint(int(~key) >> 31) | 0x80000000u));
}

void run(uint index) {
    ivec2 row = chosen_row(index);
    float low = value_of_key(least), bins = float(counts.length());
    float per_value = bins / max(value_of_key(greatest) - low, 1e-30);
    for (int x = is_spare() ? -1 : sample_counts.x - 1; x >= 0; x--) {
        uint stored = sample_at(ivec3(x, row));
        float bin = clamp((value_of(stored) - low) * per_value, 0.0, bins - 1.0);
        if (is_finite(stored)) atomicAdd(counts[int(bin)], 1u);
    }
}
