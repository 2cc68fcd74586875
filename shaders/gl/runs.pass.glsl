// Copies runs of texels, which transform feedback recorded end to end, into a volume.

#include "gl/pass.glsl"

ARRAY(rgba32ui) texels;
uniform ivec3 first_texel, run_counts, run_size;

OUTPUT uvec4 texel;

void run(ivec3 place) {
    ivec3 which = (place - first_texel) / run_size, within = place - first_texel - which * run_size;
    int number = which.x + run_counts.x * (which.y + run_counts.y * which.z);
    int slot = within.x + within.y + within.z;
    texel = fetch(texels, uint(number * run_size.x * run_size.y * run_size.z + slot));
}
