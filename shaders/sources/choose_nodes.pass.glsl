// Selects the nodes that are near the surface.
//
// Defines: SHELL is 1 to select those around them instead, and any that touch a node on the other
// side. If the promise is false, a vertex may read their samples too.

#include "parallel/selection.glsl"
#include "sources/nodes.glsl"

uvec2 choose(ivec3 place) {
    uvec2 own = sides_in(place);
#if SHELL
    uvec2 around = uvec2(0u);
    for (int row = 0; row < 9; row++) {
        ivec3 at = place + ivec3(0, row % 3 - 1, row / 3 - 1);
        uvec2 middle = sides_in(at), before = sides_in(at - ivec3(1, 0, 0)), after = sides_in(at + ivec3(1, 0, 0));
        around |= middle | middle << 1 | middle >> 1 | before >> 31 | after << 31;
    }
    return uvec2((own.x ^ own.y) & around.x & around.y, 0u);
#else
    return uvec2(own.x & own.y, 0u);
#endif
}
