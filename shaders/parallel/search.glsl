// The last step of a traversal, which finds the bit of a word that emits the output of some rank.
//
// A binary search takes the same steps in every invocation, unlike a loop along the bits. Its
// partial sums are all computed at once, in the bit fields of a few uints.

// Skips `width` bits if their `sum` is at most the rank. `at` is (bit, rank from that bit).
uvec2 narrow(uvec2 at, uint sum, uint width) {
    return at + (uvec2(width, -sum) & -uint(int(at.y) >= int(sum)));
}

uint weighted(uvec3 planes) {
    return planes.x + 2u * planes.y + 4u * planes.z;
}

// Returns (bit, rank within it). Each bit's count, at most 5, is in bit planes worth 1, 2 and 4.
uvec2 search_word(uvec3 planes, uint rank) {
    uvec3 pairs = planes - (planes >> 1 & 0x55555555u);
    uint first_twos = weighted(pairs & 0x33333333u), last_twos = weighted(pairs >> 2 & 0x33333333u);
    uint first_fours = (first_twos & 0x0f0f0f0fu) + (last_twos & 0x0f0f0f0fu);
    uint eights = first_fours + (first_twos >> 4 & 0x0f0f0f0fu) + (last_twos >> 4 & 0x0f0f0f0fu);

    uvec2 at = narrow(uvec2(0u, rank), eights + (eights >> 8) & 255u, 16u);
    at = narrow(at, eights >> at.x & 255u, 8u);
    at = narrow(at, first_fours >> at.x & 255u, 4u);
    at = narrow(at, first_twos >> at.x & 15u, 2u);
    return narrow(at, weighted(planes >> at.x & 1u), 1u);
}
