// HistoPyramid traversal that starts from a signpost.

#include "parallel/signposts.glsl"

ARRAY(rgba32ui) signposts;  // a node, the number of its first output, and the tiers below it

// The element that an output comes from, and the output's rank among that element's.
uvec2 hp_follow(uint number) {
    uvec3 signpost = fetch(signposts, number >> block_bits(fetch(hp_totals, 0u).x)).xyz;
    uvec2 at = uvec2(signpost.x, number - signpost.y);
    do at = hp_descend(at); while (--signpost.z > 0u);
    return uvec2(at.x - hp_first_leaf, at.y);
}

// The same for four outputs of one block. A walk mostly waits for its fetches, and four can wait
// together.
uvec2[4] hp_follow(uvec4 numbers) {
    uvec3 signpost = fetch(signposts, numbers.x >> block_bits(fetch(hp_totals, 0u).x)).xyz;
    uvec2 at[4];
    for (int i = 0; i < 4; i++) at[i] = uvec2(signpost.x, numbers[i] - signpost.y);
    do {
        for (int i = 0; i < 4; i++) at[i] = hp_descend(at[i]);
    } while (--signpost.z > 0u);
    for (int i = 0; i < 4; i++) at[i].x -= hp_first_leaf;
    return at;
}
