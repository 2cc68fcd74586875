// For the pass that fills the base of a HistoPyramid.

#include "gl/array.glsl"

layout(r32ui) writeonly uniform uimage2D hp_totals;
uniform uint hp_first_leaf;

void hp_set_count(uint element, uint count) {
    imageStore(hp_totals, array_texel(hp_first_leaf + element), uvec4(count));
}
