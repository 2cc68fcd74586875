// Counts the rows that have a sample whose loops were cut short.
// With MC_LISTED, it counts such texels in the listed nodes instead.

#include "gl/pass.glsl"
#include "sources/cut_short.glsl"
#include "samples/listed_texels.glsl"

VOLUME(rgba32ui) samples;
uniform int width;

OUTPUT uint bin;

bool is_cut_short(ivec3 at) {
    return any(equal(fetch_texel(samples, at), uvec4(MC_CUT_SHORT)));
}

#ifdef MC_LISTED

void run(uint index) {
    bin = is_cut_short(mc_listed_texel(index)) ? 0u : NOWHERE;
}

#else

void run(ivec3 row) {
    bool found = false;
    for (int x = width - 1; x >= 0; x--) found = is_cut_short(ivec3(x, row.xy)) || found;
    bin = found ? 0u : NOWHERE;
}

#endif
