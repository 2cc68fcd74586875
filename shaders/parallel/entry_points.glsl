// The writer and the readers of entry points share this. See parallel/outputs.py.

#include "parallel/pyramid.glsl"

ARRAY(rg32ui) hp_totals;
uniform bool hp_is_twin;
uniform int entry_point_bits;  // log2 of the number of entry points

uint hp_total() {
    uvec2 totals = fetch(hp_totals, 0u).xy;
    return hp_is_twin ? totals.y : totals.x;
}

// Returns log2 of the outputs in an interval: the least for which the entry points suffice.
int interval_bits(uint total) {
    return max(findMSB(total) + 1 - entry_point_bits, 2);
}
