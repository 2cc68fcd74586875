// Splats with the rasteriser: one point for each slice that each ball reaches.

#include "parallel/traverse.glsl"

flat out uvec2 ball_and_slice;

void main() {
    ball_and_slice = hp_traverse(uint(gl_VertexID));
}
