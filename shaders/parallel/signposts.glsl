// What the makers and the readers of signposts agree on. See parallel/signposts.py.

#include "parallel/walk.glsl"

ARRAY(r32ui) hp_totals;
uniform int signpost_bits;  // there are two to this power of them

// A block holds two to this power of outputs: as few as there are signposts for.
int block_bits(uint total) {
    return max(findMSB(total) + 1 - signpost_bits, 2);
}
