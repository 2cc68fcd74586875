// For the pass that makes a selection: the base of a HistoPyramid over masks.

#include "parallel/base.glsl"
#include "parallel/masks.glsl"

uniform ivec3 selection_size;

OUTPUT uvec2 masks[5];

// The pass defines this. It gives a mask of the elements to list, and one of those to mark.
uvec2 choose(ivec3 place);

void run(uint index) {
    uint five[5];
    for (int child = 0; child < 5; child++) {
        masks[child] = choose(mask_place(hp_element(index, child), selection_size));
        five[child] = uint(bitCount(masks[child].x));
    }
    hp_set_counts(index, five);
}
