// HistoPyramid traversal that starts from an entry point. See parallel/outputs.py.

#include "parallel/pyramid.glsl"

ARRAY(rgba32ui) entry_points;  // a node, the number of its first output, and the tiers below it
uniform int entry_point_bits;  // log2 of their number, or 0 if the outputs are too few for any
uniform bool hp_is_twin;

const uint MAX_DEPTH = 14u;  // the depth of a pyramid over 2^31 elements

uint hp_total() {
    uvec2 totals = fetch(hp_totals, 0u).xy;
    return hp_is_twin ? totals.y : totals.x;
}

// Returns log2 of the outputs in an interval: the least for which the entry points suffice.
int interval_bits(uint total) {
    return max(findMSB(total) + 1 - entry_point_bits, 2);
}

uvec3 entry_point_of(uint number) {
    uvec3 entry = fetch(entry_points, number >> interval_bits(hp_total())).xyz;
    uvec3 root = uvec3(0u, 0u, hp_depth);
    return entry_point_bits == 0 ? root : entry;
}

// Returns the element that an output comes from, and the output's rank within it.
uvec2 hp_traverse(uint number) {
    uvec3 entry = entry_point_of(number);
    uvec2 at = uvec2(entry.x, number - entry.y);
    int tiers = int(min(entry.z, MAX_DEPTH));
    do at = hp_child(at); while (--tiers > 0);
    return uvec2(at.x - hp_first_leaf, at.y);
}

// Traverses for four outputs of one interval at once, so that their fetches' latencies overlap.
uvec2[4] hp_traverse(uvec4 numbers) {
    uvec3 entry = entry_point_of(numbers.x);
    uvec2 at[4];
    for (int i = 0; i < 4; i++) at[i] = uvec2(entry.x, numbers[i] - entry.y);
    int tiers = int(min(entry.z, MAX_DEPTH));
    do {
        for (int i = 0; i < 4; i++) at[i] = hp_child(at[i]);
    } while (--tiers > 0);
    for (int i = 0; i < 4; i++) at[i].x -= hp_first_leaf;
    return at;
}
