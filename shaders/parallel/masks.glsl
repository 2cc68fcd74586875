// A box of elements as masks, each with a bit for 32 elements along x.

#include "gl/unflatten.glsl"

int masks_in_row(ivec3 size) {
    return size.x + 31 >> 5;
}

ivec3 mask_place(uint number, ivec3 size) {
    return unflatten(number, ivec3(masks_in_row(size), size.yz));
}

// That of the nearest mask, for a place outside the box.
uint mask_number(ivec3 place, ivec3 size) {
    ivec3 at = clamp(place, ivec3(0), ivec3(masks_in_row(size), size.yz) - 1);
    return uint(at.x + masks_in_row(size) * (at.y + size.y * at.z));
}

uint low_bits(int count) {
    return count >= 32 ? ~0u : (1u << max(count, 0)) - 1u;
}

const uint MARKED = 1u << 31;  // in an entry of a selection's list
