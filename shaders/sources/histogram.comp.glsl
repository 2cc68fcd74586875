// Counts finite samples into equal bins across their range.

#include "sources/statistics.glsl"

void run(uint index) {
    ivec2 row = chosen_row(index);
    float low = value_of(least), bins = float(counts.length());
    float per_value = bins / max(value_of(greatest) - low, 1e-30);
    for (int x = is_spare() ? -1 : sample_counts.x - 1; x >= 0; x--) {
        uint key = key_at(ivec3(x, row));
        float bin = clamp((value_of(key) - low) * per_value, 0.0, bins - 1.0);
        if (is_finite(key)) atomicAdd(counts[int(bin)], 1u);
    }
}
