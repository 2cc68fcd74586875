// Merges each group of MERGED ranges into one.

#include "gl/pass.glsl"

ARRAY(rg32ui) ranges;
uniform uint range_count;

OUTPUT uvec2 range;
OUTPUT uvec2 ends;  // a copy, for a buffer

void run(uint index) {
    uvec2 merged = uvec2(~0u, 0u);
    uint last = range_count - 1u;
    for (uint i = 0u; i < uint(MERGED); i++) {
        uvec2 one = fetch(ranges, min(uint(MERGED) * index + i, last)).xy;
        merged = uvec2(min(merged.x, one.x), max(merged.y, one.y));
    }
    range = ends = merged;
}
