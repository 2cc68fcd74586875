// The body of the pass that builds a HistoPyramid's lowest tier. Invocation n computes the counts
// of elements 5n to 5n + 4, which are stored only as sums.

#include "parallel/node.glsl"

// The pass defines this. It returns the count of the node's `child`, and in y the twin's count.
uvec2 hp_count(uint element, int child);

// The last node may reach past the end, where children count as zero.
uvec2 hp_leaf(uint index, int child) {
    uint element = 5u * index + uint(child);
    uvec2 count = hp_count(min(element, hp_size - 1u), child);
    return child == 0 || element < hp_size ? count : uvec2(0u);
}

void run(uint index) {
    // This is unrolled by hand, as a compiler may find the loop too long.
    uvec2 a = hp_leaf(index, 0), b = hp_leaf(index, 1), c = hp_leaf(index, 2);
    hp_set_node(uvec2[](a, b, c, hp_leaf(index, 3), hp_leaf(index, 4)));
}
