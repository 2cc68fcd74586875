// Classification compares each sample with the level (the isovalue) and keeps one bit, its sign.
// The signs alone decide how many triangles there are and which edges they join.
//
// Each invocation makes one word of 32 signs (see words.glsl) from texels of 4, 8 or 16 samples.
// Start reading at run(), at the end.
//
// Defines: NARROW_BAND means that only a narrow band was evaluated (see samples/nodes.glsl).

#include "gl/pass.glsl"
#include "samples/samples.glsl"
#include "marching_cubes/domain.glsl"
#include "samples/nodes.glsl"

#if SAMPLE_BITS == 8

// Compares four bytes with the level at once. Each leaves its answer in its top bit.
uint uint_signs(uint part) {
    const uint TOP_BITS = 0x80808080u;
    uint keys = part ^ key_flips, boundary = (inside_keys.x == 0u ? inside_keys.y : inside_keys.x) & 255u;
    uint bounds = boundary * 0x01010101u;
    uint at_least = keys & ~bounds | ~(keys ^ bounds) & (keys | TOP_BITS) - (bounds & ~TOP_BITS);
    uint inside = at_least ^ (is_inside(255u) ? 0u : TOP_BITS);
    return (inside & TOP_BITS) * 0x00204081u >> 28;  // gathers those into the four lowest bits
}

#else

uint uint_signs(uint part) {
    uint bits = 0u;
    for (int slot = 0; slot < SAMPLES_PER_UINT; slot++) {
        bits |= is_inside(sample_in(part, slot)) ? 1u << slot : 0u;
    }
    return bits;
}

#endif

uint texel_signs(ivec3 at) {
    ivec3 last = ivec3(sample_counts.x - 1 >> TEXEL_SHIFT, sample_counts.yz - 1);
    uvec4 texel = fetch_texel(samples, clamp(at, ivec3(0), last));
    uint bits = 0u;
    for (int part = 0; part < 4; part++) bits |= uint_signs(texel[part]) << part * SAMPLES_PER_UINT;
    return bits;
}

uint sign_word(uint word) {
    ivec3 first = word_origin(word) + grid_start;
    ivec3 texel = ivec3(first.x >> TEXEL_SHIFT, first.yz);
    int skipped = first.x & SAMPLES_PER_TEXEL - 1;

    uint bits = texel_signs(texel) >> skipped;
    for (int next = 1; next <= 32 / SAMPLES_PER_TEXEL; next++) {
        // Shift in two steps, since a shift by 32 is undefined.
        bits |= texel_signs(texel + ivec3(next, 0, 0)) << 1 << next * SAMPLES_PER_TEXEL - skipped - 1;
    }
#ifdef NARROW_BAND
    uvec2 sides = is_inside(INFINITY) ? sample_sides(first).yx : sample_sides(first);
    bits = sides.x & (bits | ~sides.y);  // sides is (may be inside, may be outside)
#endif

    // Everything beyond the texture is outside, which is what caps a closed surface.
    bool row_exists = all(lessThan(uvec2(first.yz), uvec2(sample_counts.yz)));
    uint samples_exist = low_bits(sample_counts.x - first.x) & ~low_bits(-first.x);
    return row_exists ? bits & samples_exist & domain_samples(word) : 0u;
}

#ifdef LISTED

OUTPUT uvec4 listed_signs;  // a scatter: signs[word] = (its signs, its leaf)

void run(uint leaf) {
    uint word = word_at(leaf) & ~MARKED;
    listed_signs = uvec4(word, sign_word(word), leaf, 0u);
}

#else

OUTPUT uint word_signs;

void run(uint word) {
    word_signs = sign_word(word);
}

#endif
