// Draws the pyramid's tiers as heat maps, side by side. Each looks along the grid's rows: a pixel
// shows the largest total among the nodes that hold that row's words.

#include "gl/pass.glsl"
#include "marching_cubes/words.glsl"
#include "parallel/pyramid.glsl"

uniform int side;

OUTPUT uint pixel;

// A leaf's total is kept only in its parent's running sums.
uint total_of(uint node) {
    if (node < hp_first_leaf) return fetch(hp_totals, node).x;
    uint parent = (node - 1u) / 5u, child = (node - 1u) % 5u;
    uvec4 sums = fetch(hp_nodes, parent);
    uint ends[6] = uint[](0u, sums.x, sums.y, sums.z, sums.w, fetch(hp_totals, parent).x);
    return ends[child + 1u] - ends[child];
}

vec3 heat_color(float heat) {
    return mix(vec3(0.24, 0.10, 0.42), vec3(1.0), smoothstep(vec3(-0.2, 0.2, 0.8), vec3(0.65, 1.05, 1.4), vec3(heat)));
}

void run(uint index) {
    ivec3 at = unflatten(index, ivec3(side, hp_depth + 1, side)).xzy;  // a pixel, and its tier
    uint words = 1u, first_node = hp_first_leaf;
    for (int tier = hp_depth; tier > at.z; tier--) words *= 5u, first_node = (first_node - 1u) / 5u;

    uint row = word_beyond(0u, (2 * at.xy + 1) * word_counts.yz / (2 * side)), fullest = 0u;
    for (uint word = row; word < row + uint(word_counts.x); word++) {
        fullest = max(fullest, total_of(first_node + word / words));
    }
    // A word can have 155 triangles, but a large node is hot at a few times the average.
    float all_words = float(word_counts.x * word_counts.y * word_counts.z);
    float average = float(fetch(hp_totals, 0u).x) * min(float(words) / all_words, 1.0);
    float heat = sqrt(float(fullest) / (2.0 * average + 40.0 * sqrt(float(words))));
    vec3 color = fullest == 0u ? vec3(0.04, 0.04, 0.06) : heat_color(heat);
    pixel = packUnorm4x8(vec4(color, 1.0));
}
