// Reads a HistoPyramid in our own shaders.

#include "gl/array.glsl"
#include "parallel/step.glsl"

ARRAY(rgba32ui) hp_nodes;
ARRAY(rg32ui) hp_totals;
uniform uint hp_first_leaf;
uniform int hp_depth;

uvec2 hp_child(uvec2 at) {
    return hp_step(at, fetch(hp_nodes, at.x));
}
