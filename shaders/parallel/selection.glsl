// The body of a pass that makes a selection. It builds the base of a HistoPyramid over masks.

#include "parallel/base.glsl"
#include "parallel/masks.glsl"

uniform ivec3 selection_size;

OUTPUT uvec2 masks[5];

// The pass defines this, to return a mask of the elements to list and a mask of those to mark.
uvec2 choose(ivec3 place);

uvec2 hp_count(uint element, int child) {
    masks[child] = choose(mask_place(element, selection_size));
    return uvec2(bitCount(masks[child].x), 0u);
}
