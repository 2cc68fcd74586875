// Enumerates the 16 texels of each listed node. A user's code may be appended.

ARRAY(r32ui) mc_listed_nodes;
uniform ivec3 mc_texel_counts;
uniform ivec3 mc_node_counts, mc_node_phase;

// A node that overhangs the texture repeats some of its texels.
ivec3 mc_listed_texel(uint index) {
    ivec3 node = unflatten(fetch(mc_listed_nodes, index >> 4).x, mc_node_counts);
    ivec2 row = 4 * node.yz + ivec2(index & 3u, index >> 2 & 3u) - mc_node_phase.yz;
    return ivec3(node.x, clamp(row, ivec2(0), mc_texel_counts.yz - 1));
}
