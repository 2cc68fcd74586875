// Builds the top tiers of a HistoPyramid at once, as they are too small to be worth a pass each.
// Every node sums its own descendants in the highest tier that is built.

#include "parallel/node.glsl"

uniform uint first_built, leaves_per_built;  // that tier's first node, and the leaves of each node

OUTPUT uvec2 readable_totals;  // a copy in a buffer, for reading back the root's totals

void run(uint number) {
    uint first = 5u * number + 1u, span = 1u;
    uint end = first_built + hp_size / leaves_per_built + uint(hp_size % leaves_per_built > 0u);
    for (int tier = 0; tier < 4; tier++) {
        if (first < first_built) first = 5u * first + 1u, span *= 5u;
    }
    uvec2 totals[5];
    for (int child = 0; child < 5; child++) totals[child] = uvec2(0u);
    uint rank = 0u;
    do {
        for (uint child = 0u; child < 5u; child++) {
            uint node = first + child * span + rank;
            uvec2 built = fetch(hp_totals, min(node, end - 1u)).xy;
            totals[child] = hp_add(totals[child], node < end ? built : uvec2(0u));
        }
    } while (++rank < span);
    hp_set_node(totals);
    readable_totals = node_totals;
}
