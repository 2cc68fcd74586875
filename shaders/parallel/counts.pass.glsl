// Builds part of a HistoPyramid's base from an array of counts.

#include "parallel/base.glsl"

ARRAY(r32ui) counts;

uvec2 hp_count(uint element, int child) {
    return uvec2(fetch(counts, element).x, 0u);
}
