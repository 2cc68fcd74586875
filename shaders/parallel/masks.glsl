// A box of elements stored as bit masks, each of which covers 32 elements along x.

#include "gl/unflatten.glsl"

int masks_in_row(ivec3 size) {
    return size.x + 31 >> 5;
}

ivec3 mask_place(uint number, ivec3 size) {
    return unflatten(number, ivec3(masks_in_row(size), size.yz));
}

// A place outside the box gets the number of the nearest mask.
uint mask_number(ivec3 place, ivec3 size) {
    ivec3 at = clamp(place, ivec3(0), ivec3(masks_in_row(size), size.yz) - 1);
    return uint(at.x + masks_in_row(size) * (at.y + size.y * at.z));
}

uint low_bits(int count) {
    return count >= 32 ? ~0u : (1u << max(count, 0)) - 1u;
}

const uint MARKED = 1u << 31;  // a flag in an entry of a selection's list
