// For the pass that makes the lowest tier of a HistoPyramid. Invocation n works out the counts of
// elements 5n to 5n + 4, which are never stored but as sums.

#include "parallel/node.glsl"
#include "parallel/size.glsl"

// The last invocation may reach past the end. Read here, and count nothing there.
uint hp_element(uint index, int child) {
    return min(5u * index + uint(child), hp_size - 1u);
}

Node hp_base_node(uint index, uint counts[5]) {
    for (uint child = 1u; child < 5u; child++) {
        counts[child] = 5u * index + child < hp_size ? counts[child] : 0u;
    }
    return hp_node(counts);
}

void hp_set_counts(uint index, uint counts[5]) {
    hp_set_node(hp_base_node(index, counts));
}
