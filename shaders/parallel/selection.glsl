// The body of a pass that makes a selection. It builds the base of a HistoPyramid over masks.

#include "parallel/base.glsl"
#include "parallel/masks.glsl"

uniform ivec3 selection_size;

OUTPUT uvec2 masks[5];

// The pass defines this, to return a mask of the elements to list and a mask of those to mark.
uvec2 choose(ivec3 place);

void run(uint index) {
    uint leaves[5];
    for (int child = 0; child < 5; child++) {
        masks[child] = choose(mask_place(hp_element(index, child), selection_size));
        leaves[child] = uint(bitCount(masks[child].x));
    }
    hp_set_counts(index, leaves);
}
