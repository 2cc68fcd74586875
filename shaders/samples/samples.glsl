// The volume is a 3D texture whose 128-bit texels each hold a run of samples along x.
//
// Samples are compared as keys: unsigned integers that sort as the values do. The inside is then
// one range of keys, whichever side it is, and NaN, denormals and rounding cannot move it.
//
// Defines: SAMPLE_BITS is 8 or 16 for integers, 32 for floats.

#include "gl/array.glsl"

const int SAMPLES_PER_UINT = 32 / SAMPLE_BITS;
const int SAMPLES_PER_TEXEL = 128 / SAMPLE_BITS;
const int TEXEL_SHIFT = SAMPLE_BITS == 8 ? 4 : SAMPLE_BITS == 16 ? 3 : 2;

VOLUME(rgba32ui) samples;
uniform ivec3 sample_counts;
uniform uint key_flips;     // flipping these bits makes signed integers sort as unsigned
uniform uvec2 inside_keys;  // the first key that is inside, and the count

#if SAMPLE_BITS == 32

uint sample_in(uint bits, int slot) {
    return bits;
}

uint key_of(uint stored) {
    return stored ^ (uint(int(stored) >> 31) | 0x80000000u);
}

// Values are scaled down, so that differences cannot overflow.
float value_of(uint stored) {
    return uintBitsToFloat(stored) * 0.0625;
}

#else

uint sample_in(uint bits, int slot) {
    return ((bits ^ key_flips) >> (slot * SAMPLE_BITS)) & ((1u << SAMPLE_BITS) - 1u);
}

uint key_of(uint stored) {
    return stored;
}

float value_of(uint stored) {
    return float(int(stored));
}

#endif

bool is_finite(uint stored) {
    return SAMPLE_BITS < 32 || (stored & 0x7f800000u) != 0x7f800000u;
}

bool is_nan(uint stored) {
    return SAMPLE_BITS == 32 && (stored & 0x7fffffffu) > 0x7f800000u;
}

bool is_inside(uint stored) {
    return key_of(stored) - inside_keys.x < inside_keys.y;
}

uint sample_at(ivec3 at) {
    uvec4 texel = fetch_texel(samples, ivec3(at.x >> TEXEL_SHIFT, at.yz));
    uvec2 pair = (at.x & 2 * SAMPLES_PER_UINT) == 0 ? texel.xy : texel.zw;
    return sample_in((at.x & SAMPLES_PER_UINT) == 0 ? pair.x : pair.y, at.x & SAMPLES_PER_UINT - 1);
}
