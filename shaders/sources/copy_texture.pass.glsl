// Packs a caller's 3D texture into the volume.
//
// Defines: SAMPLER is the sampler type, and INTEGERS is 1 if it gives integers. SAMPLE_BITS is the
// size of a stored sample. MASK is 1 to store only whether each sample equals the origin.

#include "gl/pass.glsl"

const int SAMPLES_PER_UINT = 32 / SAMPLE_BITS;

uniform SAMPLER given;
uniform ivec3 texture_start, sample_counts;
uniform uint sign_bit;     // flipping this makes signed integers sort as unsigned
uniform uint origin_key;   // the origin's integer part, flipped likewise
uniform float origin_rest;

OUTPUT uvec4 texel;

uint stored_at(ivec3 at) {
    ivec3 place = texture_start + ivec3(min(at.x, sample_counts.x - 1), at.yz);
#if INTEGERS
    uint bits = uint(texelFetch(given, place, 0).x), key = bits ^ sign_bit;
    // Subtract as integers, so that the sign is right for values that no float can hold.
    float difference = key < origin_key ? -float(origin_key - key) : float(key - origin_key);
    bool is_origin = difference == origin_rest;
    float value = difference - origin_rest;
#else
    float value = texelFetch(given, place, 0).x;
    bool is_origin = value == origin_rest;
#endif
#if MASK && SAMPLE_BITS == 32
    return floatBitsToUint(float(is_origin));
#elif MASK
    return uint(is_origin);
#elif SAMPLE_BITS == 32
    return floatBitsToUint(value);
#else
    return bits & (1u << SAMPLE_BITS) - 1u;
#endif
}

void run(ivec3 at) {
    texel = uvec4(0u);
    for (int slot = 0; slot < 4 * SAMPLES_PER_UINT; slot++) {
        uint stored = stored_at(ivec3(4 * SAMPLES_PER_UINT * at.x + slot, at.yz));
        texel[slot / SAMPLES_PER_UINT] |= stored << slot % SAMPLES_PER_UINT * SAMPLE_BITS;
    }
}
