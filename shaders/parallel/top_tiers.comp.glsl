// Builds the top tiers of a HistoPyramid in one work group, as they are too small to be worth a
// pass each, and turns the root into an indirect draw command.

#include "parallel/node.glsl"

layout(local_size_x = 125) in;

layout(r32ui) uniform uimage2D hp_totals;
layout(rgba32ui) writeonly uniform uimage2D hp_nodes;
uniform uint first_node, node_count;  // of the highest tier that is built: at most 625
uniform uint vertices_per_output, max_outputs;

layout(std430) writeonly buffer Command {
    uint vertices, instances, first_vertex, first_instance;
    uint total;  // not part of the command: for whoever reads it back
};

shared uint totals[781];  // by node number

void main() {
    uint me = gl_LocalInvocationIndex;
    for (uint i = 0u; i < 5u; i++) {
        uint place = 5u * me + i;
        uint built = imageLoad(hp_totals, array_texel(first_node + min(place, node_count - 1u))).x;
        totals[first_node + place] = place < node_count ? built : 0u;
    }
    for (uint end = first_node; end > 0u; end /= 5u) {
        memoryBarrierShared();
        barrier();
        uint number = end / 5u + me, c = 5u * number + 1u;
        if (number < end) {
            Node node = hp_node(
                uint[](totals[c], totals[c + 1u], totals[c + 2u], totals[c + 3u], totals[c + 4u])
            );
            totals[number] = node.total;
            hp_store(hp_nodes, hp_totals, number, node);
        }
    }
    if (me == 0u) {
        total = totals[0];
        vertices = min(totals[0], max_outputs) * vertices_per_output;
        instances = 1u;
        first_vertex = 0u;
        first_instance = 0u;
    }
}
