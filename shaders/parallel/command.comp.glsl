// Turns the root of a HistoPyramid into an indirect draw command.

#include "gl/array.glsl"
#include "gl/pass.glsl"

ARRAY(r32ui) hp_totals;
uniform uint vertices_per_output;
uniform uint most_outputs;

layout(std430) writeonly buffer Command {
    uint vertices, instances, first_vertex, first_instance;
    uint total;  // not part of the command: for whoever reads it back
};

void run(uint index) {
    uint root = fetch(hp_totals, 0u).x;
    vertices = min(root, most_outputs) * vertices_per_output;
    instances = 1u;
    first_vertex = 0u;
    first_instance = 0u;
    total = root;
}
