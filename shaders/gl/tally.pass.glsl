// Converts a tally's blended sums to integers.

#include "gl/pass.glsl"

uniform sampler2D sums;

OUTPUT uint count;

void run(uint bin) {
    count = uint(texelFetch(sums, array_texel(bin), 0).x);
}
