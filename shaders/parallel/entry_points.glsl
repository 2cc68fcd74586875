// What the makers and the readers of entry points agree on. See parallel/outputs.py.

#include "parallel/pyramid.glsl"

ARRAY(r32ui) hp_totals;
uniform int entry_point_bits;  // there are two to this power of them

// A block holds two to this power of outputs: as few as there are entry points for.
int block_bits(uint total) {
    return max(findMSB(total) + 1 - entry_point_bits, 2);
}
