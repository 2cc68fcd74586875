// Builds the base of a HistoPyramid over buckets.

#include "parallel/base.glsl"
#include "parallel/digits.glsl"

uvec2 hp_count(uint leaf, int child) {
    return uvec2(bitCount(members(leaf).y), 0u);
}
