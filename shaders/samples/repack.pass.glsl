// Repacks an array's raw bytes into the volume's texels. It uses imageStore, so needs OpenGL 4.3.
//
// Defines: SAMPLE_BITS is the size of a sample. ALIGNED is 1 if every row starts on a texel.
// TRANSPOSED is 1 for an array in Fortran order, whose rows run along the volume's z.

#include "gl/pass.glsl"

const int SAMPLES_PER_UINT = 32 / SAMPLE_BITS, SAMPLES_PER_TEXEL = 128 / SAMPLE_BITS;

layout(std430) readonly buffer Slab { uvec4 bytes[]; };
uniform ivec3 slab_counts;  // samples per row, rows per slice and slices, in memory order
uniform int first_slice;    // the slab's offset in the array

writeonly uniform uimage3D volume;
uniform int volume_depth;

// Reads 16 bytes of a row. Any that lie past its end are never used.
uvec4 texel_at(int texel, int row, int slice) {
    int first_sample = (min(slice, slab_counts.z - 1) * slab_counts.y + row) * slab_counts.x;
    uint start = uint(first_sample * (SAMPLE_BITS / 8) + 16 * texel);
    uvec4 low = bytes[start >> 4];
#if ALIGNED
    return low;
#else
    uvec4 high = bytes[(start >> 4) + 1u];
    if ((start & 8u) != 0u) low = uvec4(low.zw, high.xy), high.xy = high.zw;
    if ((start & 4u) != 0u) low = uvec4(low.yzw, high.x), high.x = high.y;
    uint shift = 8u * (start & 3u);
    return low >> shift | uvec4(low.yzw, high.x) << 1 << 31u - shift;  // a shift by 32 is undefined
#endif
}

#if TRANSPOSED

// Transposes a square of samples within each component, by swapping its opposite corners.
void swap_corners(inout uvec4 a, inout uvec4 b, uint mask, int shift) {
    uvec4 differing = (a >> shift ^ b) & mask;
    a ^= differing << shift, b ^= differing;
}

// Each invocation transposes a square of samples, one texel a side. `place` is in memory order.
void run(ivec3 place) {
    uvec4 rows[SAMPLES_PER_TEXEL];
    for (int i = 0; i < SAMPLES_PER_TEXEL; i++) {
        rows[i] = texel_at(place.x, place.z, SAMPLES_PER_TEXEL * place.y + i);
    }
    for (int i = 0; i < SAMPLES_PER_TEXEL; i += SAMPLES_PER_UINT) {
#if SAMPLE_BITS == 8
        swap_corners(rows[i], rows[i + 1], 0x00ff00ffu, 8);
        swap_corners(rows[i + 2], rows[i + 3], 0x00ff00ffu, 8);
        swap_corners(rows[i], rows[i + 2], 0xffffu, 16);
        swap_corners(rows[i + 1], rows[i + 3], 0xffffu, 16);
#elif SAMPLE_BITS == 16
        swap_corners(rows[i], rows[i + 1], 0xffffu, 16);
#endif
    }
    ivec2 column = ivec2(first_slice / SAMPLES_PER_TEXEL + place.y, place.z);
    int last = volume_depth - 1;
    for (int i = 0; i < SAMPLES_PER_TEXEL; i++) {
        int part = i / SAMPLES_PER_UINT, slot = i % SAMPLES_PER_UINT, z = SAMPLES_PER_TEXEL * place.x + i;
        uvec4 texel;
        for (int n = 0; n < 4; n++) texel[n] = rows[n * SAMPLES_PER_UINT + slot][part];
        if (z <= last) imageStore(volume, ivec3(column, z), texel);
    }
}

#else

void run(ivec3 place) {
    imageStore(volume, place + ivec3(0, 0, first_slice), texel_at(place.x, place.y, place.z));
}

#endif
