// What the makers and the readers of entry points agree on. See parallel/outputs.py.

#include "parallel/pyramid.glsl"

ARRAY(rg32ui) hp_totals;
uniform bool hp_is_twin;
uniform int entry_point_bits;  // there are two to this power of them

uint hp_total() {
    uvec2 totals = fetch(hp_totals, 0u).xy;
    return hp_is_twin ? totals.y : totals.x;
}

// A block holds two to this power of outputs: as few as there are entry points for.
int block_bits(uint total) {
    return max(findMSB(total) + 1 - entry_point_bits, 2);
}
