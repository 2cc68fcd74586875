// HistoPyramid traversal that starts from an entry point.

#include "parallel/entry_points.glsl"

ARRAY(rgba32ui) entry_points;  // a node, the number of its first output, and the tiers below it

// The element that an output comes from, and the output's rank among that element's.
uvec2 hp_traverse(uint number) {
    uvec3 entry = fetch(entry_points, number >> block_bits(fetch(hp_totals, 0u).x)).xyz;
    uvec2 at = uvec2(entry.x, number - entry.y);
    do at = hp_child(at); while (--entry.z > 0u);
    return uvec2(at.x - hp_first_leaf, at.y);
}

// The same for four outputs of one block. A traversal mostly waits for its fetches, and four can
// wait together.
uvec2[4] hp_traverse(uvec4 numbers) {
    uvec3 entry = fetch(entry_points, numbers.x >> block_bits(fetch(hp_totals, 0u).x)).xyz;
    uvec2 at[4];
    for (int i = 0; i < 4; i++) at[i] = uvec2(entry.x, numbers[i] - entry.y);
    do {
        for (int i = 0; i < 4; i++) at[i] = hp_child(at[i]);
    } while (--entry.z > 0u);
    for (int i = 0; i < 4; i++) at[i].x -= hp_first_leaf;
    return at;
}
