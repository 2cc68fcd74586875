// Converts splatted depths to samples: signed distances from the surface, clamped to the band.

#include "gl/pass.glsl"

uniform sampler3D depths;
uniform ivec3 sample_counts;
uniform float band, deepest;

OUTPUT uvec4 distances;

void run(ivec3 texel) {
    vec4 values;
    for (int slot = 0; slot < 4; slot++) {
        values[slot] = texelFetch(depths, ivec3(min(4 * texel.x + slot, sample_counts.x - 1), texel.yz), 0).x;
    }
    distances = floatBitsToUint(max(band - values, deepest));
}
