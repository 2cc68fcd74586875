// A spatial pyramid: each node covers 2x2 or 2x2x2 nodes of the tier below, and keeps a bit for each
// of them that is full. A full child of a node that is not full is a maximal region.
//
// Defines: DIMENSIONS is 2 or 3.

#include "gl/array.glsl"

const int CHILDREN = 1 << DIMENSIONS;
const uint FULL = (1u << CHILDREN) - 1u;

// x is the array's last axis.
uvec3 child_offset(uint child) {
    return uvec3(child) >> uvec3(0u, 1u, 2u) & 1u;
}

uvec3 place_in_tier(uint index, uvec3 size) {
    uint row = index / size.x, slice = row / size.y;
    return uvec3(index - row * size.x, row - slice * size.y, slice);
}
