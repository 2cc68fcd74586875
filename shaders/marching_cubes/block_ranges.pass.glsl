// Finds the minimum and maximum key in each block. The keys of NaN lie beyond the infinities'.

#include "gl/pass.glsl"
#include "samples/samples.glsl"
#include "marching_cubes/blocks.glsl"

OUTPUT uvec2 block_range;

uvec4 keys_in(uvec4 texel, int slot) {
    return uvec4(
        key_of(sample_in(texel.x, slot)), key_of(sample_in(texel.y, slot)),
        key_of(sample_in(texel.z, slot)), key_of(sample_in(texel.w, slot))
    );
}

// Widens `range` by a column of texels. Samples beyond the block are masked once, at the end.
uvec2 with_column(uvec2 range, int column, ivec3 first, ivec3 last) {
    uvec4 lows[SAMPLES_PER_UINT], highs[SAMPLES_PER_UINT];
    for (int slot = 0; slot < SAMPLES_PER_UINT; slot++) lows[slot] = uvec4(~0u), highs[slot] = uvec4(0u);
    for (int z = 0; z <= BLOCK_SIDE; z++) {
        for (int y = 0; y <= BLOCK_SIDE; y++) {
            uvec4 texel = fetch_texel(samples, ivec3(column, min(first.yz + ivec2(y, z), last.yz)));
            for (int slot = 0; slot < SAMPLES_PER_UINT; slot++) {
                uvec4 keys = keys_in(texel, slot);
                lows[slot] = min(lows[slot], keys), highs[slot] = max(highs[slot], keys);
            }
        }
    }
    for (int part = 0; part < 4; part++) {
        for (int slot = 0; slot < SAMPLES_PER_UINT; slot++) {
            int x = column * SAMPLES_PER_TEXEL + part * SAMPLES_PER_UINT + slot;
            uvec2 wider = uvec2(min(range.x, lows[slot][part]), max(range.y, highs[slot][part]));
            range = x < first.x || x > last.x ? range : wider;
        }
    }
    return range;
}

void run(uint index) {
    ivec3 block = unflatten(index, block_counts), end = sample_counts - 1;
    ivec3 first = clamp(block_first(block), ivec3(0), end), last = min(block_last(block), end);
    uvec2 range = uvec2(~0u, 0u);
    for (int column = first.x >> TEXEL_SHIFT; column <= last.x >> TEXEL_SHIFT; column++) {
        range = with_column(range, column, first, last);
    }
    block_range = range;
}
