// Turns the depths that particles left into samples: the distance from the level, cut off at the band.

#include "gl/array.glsl"
#include "gl/pass.glsl"
#include "gl/unflatten.glsl"

VOLUME(r32ui) depths;
layout(rgba32ui) writeonly uniform uimage3D samples;
uniform ivec3 texel_counts, sample_counts;
uniform float band, deepest;

void run(uint index) {
    ivec3 texel = unflatten(index, texel_counts);
    uvec4 four;
    for (int slot = 0; slot < 4; slot++) {
        four[slot] = fetch_texel(depths, ivec3(min(4 * texel.x + slot, sample_counts.x - 1), texel.yz)).x;
    }
    imageStore(samples, texel, floatBitsToUint(max(band - uintBitsToFloat(four), deepest)));
}
