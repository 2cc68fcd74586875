// Counts the rows that have a sample whose loops were cut short.

#include "gl/pass.glsl"
#include "sources/cut_short.glsl"

VOLUME(rgba32ui) samples;
uniform int width;

OUTPUT uint bin;

void run(ivec3 row) {
    bool found = false;
    for (int x = width - 1; x >= 0; x--) {
        uvec4 texel = fetch_texel(samples, ivec3(x, row.xy));
        found = any(equal(texel, uvec4(MC_CUT_SHORT))) || found;
    }
    bin = found ? 0u : NOWHERE;
}
