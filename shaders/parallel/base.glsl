// Helpers for the pass that builds a HistoPyramid's lowest tier. Invocation n computes the counts
// of elements 5n to 5n + 4, which are stored only as sums.

#include "parallel/node.glsl"
#include "parallel/size.glsl"

// Returns a child's element, clamped, since the last invocation may reach past the end.
uint hp_element(uint index, int child) {
    return min(5u * index + uint(child), hp_size - 1u);
}

// Each y is the twin pyramid's count. Children past the end count as zero.
void hp_set_counts(uint index, uvec2 counts[5]) {
    for (uint child = 1u; child < 5u; child++) {
        counts[child] = 5u * index + child < hp_size ? counts[child] : uvec2(0u);
    }
    hp_set_node(counts);
}

void hp_set_counts(uint index, uint counts[5]) {
    uvec2 pairs[5];
    for (int child = 0; child < 5; child++) pairs[child] = uvec2(counts[child], 0u);
    hp_set_counts(index, pairs);
}
