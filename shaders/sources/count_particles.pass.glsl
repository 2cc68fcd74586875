// Fills a HistoPyramid's base with each particle's count of rows, or with BY_SLICE of slices.

#include "parallel/base.glsl"
#include "sources/particles.glsl"

uvec2 hp_count(uint particle, int child) {
    ivec3 counts = ball(particle).counts;
    return uvec2(min(counts.x, 1) * (BY_SLICE == 1 ? min(counts.y, 1) : counts.y) * counts.z, 0u);
}
