// HistoPyramid traversal that starts from a signpost.

#include "parallel/signposts.glsl"

ARRAY(rgba32ui) signposts;  // a node, the number of its first output, and the tiers below it

// As hp_locate().
uvec2 hp_follow(uint number) {
    uvec3 signpost = fetch(signposts, number >> block_bits(fetch(hp_totals, 0u).x)).xyz;
    uvec2 at = uvec2(signpost.x, number - signpost.y);
    do at = hp_descend(at); while (--signpost.z > 0u);
    return uvec2(at.x - hp_first_leaf, at.y);
}
