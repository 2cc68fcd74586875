// Writes the numbers of the selected elements in order, four in each invocation.

#include "gl/pass.glsl"
#include "parallel/traverse.glsl"
#include "parallel/search.glsl"
#include "parallel/masks.glsl"

ARRAY(rg32ui) selection_masks;
uniform ivec3 selection_size;

OUTPUT uint entries[4];

void run(uint index) {
    uvec2 found[4] = hp_traverse(min(4u * index + uvec4(0u, 1u, 2u, 3u), hp_total() - 1u));
    for (int i = 0; i < 4; i++) {
        uvec2 masks = fetch(selection_masks, found[i].x).xy;
        uint bit = search_word(uvec3(masks.x, 0u, 0u), found[i].y).x;
        ivec3 at = mask_place(found[i].x, selection_size);
        uint first = uint(32 * at.x + selection_size.x * (at.y + selection_size.y * at.z));
        entries[i] = first + bit | (masks.y >> bit & 1u) * MARKED;
    }
}
