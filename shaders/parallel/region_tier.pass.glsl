// Builds one tier of a spatial pyramid.
//
// Defines: FROM_MASK is 1 for the lowest tier, whose children are the mask's bytes.

#include "gl/pass.glsl"
#include "parallel/regions.glsl"

ARRAY(r32ui) mask;
ARRAY(r32ui) nodes;
uniform uvec3 size, size_below;
uniform uint first_below;

OUTPUT uint full_children;

bool is_full(uvec3 child) {
    uvec3 at = min(child, size_below - 1u);
    uint index = at.x + size_below.x * (at.y + size_below.y * at.z);
#if FROM_MASK
    bool full = (fetch(mask, index >> 2).x >> 8u * (index & 3u) & 255u) != 0u;
#else
    bool full = fetch(nodes, first_below + index).x == FULL;
#endif
    return full && at == child;
}

void run(uint index) {
    uvec3 corner = 2u * place_in_tier(index, size);
    uint node = 0u;
    for (int child = 0; child < CHILDREN; child++) {
        node |= uint(is_full(corner + child_offset(uint(child)))) << child;
    }
    full_children = node;
}
