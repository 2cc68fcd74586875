// Counts the finite samples in BINS equal bins across their range.

#include "samples/statistics.glsl"

ARRAY(rg32ui) ranges;

OUTPUT uint bin;

float value_of_key(uint key) {
    return value_of(SAMPLE_BITS < 32 ? key : key ^ (uint(int(~key) >> 31) | 0x80000000u));
}

void run(ivec3 place) {
    uvec2 keys = fetch(ranges, 0u).xy;
    float low = value_of_key(keys.x), per_value = float(BINS) / max(value_of_key(keys.y) - low, 1e-30);
    uint stored = sample_at(ivec3(place.x, chosen_row(uint(place.y))));
    uint nearest = min(uint(clamp((value_of(stored) - low) * per_value, 0.0, float(BINS))), uint(BINS - 1));
    bin = is_finite(stored) ? nearest : NOWHERE;
}
