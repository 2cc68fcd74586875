// Writes each maximal region's origin, in the array's order of axes, and its side.

#include "parallel/range.glsl"
#include "parallel/regions.glsl"
#include "parallel/search.glsl"

ARRAY(r32ui) nodes;
ARRAY(rgba32ui) tiers;  // each tier's size, and the next tier's first node; lowest first

OUTPUT uvec4 rows[4];

uvec4 region(uvec2 found) {
    uint tier = 0u, first = 0u;
    uvec4 extent = fetch(tiers, 0u);
    while (found.x >= extent.w && tier < 31u) first = extent.w, extent = fetch(tiers, ++tier);
    uint child = search_word(uvec3(fetch(nodes, found.x).x, 0u, 0u), found.y).x;
    uvec3 place = 2u * place_in_tier(found.x - first, extent.xyz) + child_offset(child);
    return uvec4(place.zyx, 1u) << tier;
}

void run(uint index) {
    uvec2 found[4] = hp_traverse(output_numbers(index));
    for (uint i = 0u; i < 4u; i++) rows[i] = region(found[i]);
}
