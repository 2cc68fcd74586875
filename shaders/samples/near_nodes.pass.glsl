#include "parallel/selection.glsl"
#include "samples/nodes.glsl"

uvec2 choose(ivec3 place) {
    uvec2 sides = sides_in(place);
    return uvec2(sides.x & sides.y, 0u);
}
