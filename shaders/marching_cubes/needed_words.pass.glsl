// Selects the words that the mixed blocks' cells need: their own, and those one row and one slice
// beyond them. A word that is needed only as such a neighbour is marked.

#include "parallel/selection.glsl"
#include "marching_cubes/blocks.glsl"

ARRAY(r32ui) mixed_blocks;

// Returns the mixed bits of the blocks that hold the words `rows` and `slices` before `place`.
uint mixed_before(ivec3 place, int rows, int slices) {
    uvec2 block = uvec2(max(place.yz - ivec2(rows, slices), 0)) / uint(BLOCK_SIDE);
    return fetch(mixed_blocks, mask_number(ivec3(place.x, block), block_counts)).x;
}

uvec2 choose(ivec3 place) {
    uint own = mixed_before(place, 0, 0);
    return uvec2(own | mixed_before(place, 1, 0) | mixed_before(place, 0, 1) | mixed_before(place, 1, 1), ~own);
}
