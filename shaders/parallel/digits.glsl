// Elements are sorted into buckets by one byte each, their digit. A leaf of the pyramid counts one
// bucket's members in a word of 32 elements. The leaves are ordered by bucket, so the outputs are
// the buckets' lists, end to end.
//
// Defines: BUCKETS is the number of buckets.

#include "gl/array.glsl"

ARRAY(rgba32ui) digits;
uniform uint word_count, first_digit;

// Returns a bit for each zero byte of each uint.
uvec4 zero_bytes(uvec4 bytes) {
    uvec4 tops = ~((bytes & 0x7f7f7f7fu) + 0x7f7f7f7fu | bytes) & 0x80808080u;
    return tops * 0x00204081u >> 28;
}

// Returns a leaf's word, and a bit for each element of it that is in the leaf's bucket.
uvec2 members(uint leaf) {
    uint bucket = BUCKETS == 1 ? 0u : leaf / word_count, word = leaf - bucket * word_count;
    uint wanted = (first_digit + bucket) * 0x01010101u;
    uvec4 low = zero_bytes(fetch(digits, 2u * word) ^ wanted);
    uvec4 high = zero_bytes(fetch(digits, 2u * word + 1u) ^ wanted);
    uvec4 bits = (low | high << 16) << uvec4(0u, 4u, 8u, 12u);
    return uvec2(word, bits.x | bits.y | bits.z | bits.w);
}
