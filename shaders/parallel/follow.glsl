// HistoPyramid traversal that starts from a signpost.

#include "parallel/signposts.glsl"

ARRAY(rg32ui) signposts;  // a node, and the number of its first output

// As hp_locate().
uvec2 hp_follow(uint number) {
    uint first_leaf = hp_first_leaf;
    uvec2 signpost = fetch(signposts, number >> block_bits(fetch(hp_totals, 0u).x)).xy;
    uvec2 at = uvec2(signpost.x, number - signpost.y);
    do at = hp_descend(at); while (at.x < first_leaf);
    return uvec2(at.x - first_leaf, at.y);
}
