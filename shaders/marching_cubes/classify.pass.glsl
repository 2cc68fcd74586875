// Samples to sign words: a bit is set where its sample is inside. Start reading at run(), below.
//
// Defines: BY_NODES, if given, is for a texture that has only the samples near the surface.

#include "gl/pass.glsl"
#include "samples/samples.glsl"
#include "marching_cubes/words.glsl"
#include "samples/nodes.glsl"

#if SAMPLE_BITS == 8

// Four samples are compared at once, each leaving the answer in its top bit.
uint part_signs(uint part) {
    const uint TOPS = 0x80808080u;
    uint keys = part ^ sign_bits, boundary = (inside_keys.x == 0u ? inside_keys.y : inside_keys.x) & 255u;
    uint bounds = boundary * 0x01010101u;
    uint at_least = keys & ~bounds | ~(keys ^ bounds) & (keys | TOPS) - (bounds & ~TOPS);
    uint inside = at_least ^ (is_inside(255u) ? 0u : TOPS);
    return (inside & TOPS) * 0x00204081u >> 28;  // gathers the four
}

#else

uint part_signs(uint part) {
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
    for (int part = 0; part < 4; part++) bits |= part_signs(texel[part]) << part * SAMPLES_PER_UINT;
    return bits;
}

uint sign_word(uint word) {
    ivec3 first = word_origin(word) + grid_start;
    ivec3 texel = ivec3(first.x >> TEXEL_SHIFT, first.yz);
    int skipped = first.x & SAMPLES_PER_TEXEL - 1;

    uint bits = texel_signs(texel) >> skipped;
    for (int next = 1; next <= 32 / SAMPLES_PER_TEXEL; next++) {
        // In two steps, since a shift by 32 is undefined.
        bits |= texel_signs(texel + ivec3(next, 0, 0)) << 1 << next * SAMPLES_PER_TEXEL - skipped - 1;
    }
#ifdef BY_NODES
    uvec2 sides = is_inside(INFINITY) ? sample_sides(first).yx : sample_sides(first);
    bits = sides.x & (bits | ~sides.y);
#endif

    bool real_row = all(lessThan(uvec2(first.yz), uvec2(sample_counts.yz)));
    uint real_samples = low_bits(sample_counts.x - first.x) & ~low_bits(-first.x);
    return real_row ? bits & real_samples : 0u;
}

#ifdef LISTED

OUTPUT uvec4 listed_signs;  // a scatter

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
