// Builds the base of a HistoPyramid over the nodes of a spatial pyramid.

#include "parallel/base.glsl"
#include "parallel/regions.glsl"

ARRAY(r32ui) nodes;

uvec2 hp_count(uint node, int child) {
    uint full_children = fetch(nodes, node).x;
    return uvec2(full_children == FULL ? 0 : bitCount(full_children), 0u);
}
