#version 330 core
// Steps the Gray-Scott equations, one cell per vertex. Transform feedback records the outputs.

uniform sampler3D state;  // the two chemicals: u feeds v
uniform float feed = 0.046, kill = 0.067;

out vec2 next_state;
out float next_v;

void main() {
    int side = textureSize(state, 0).x;
    ivec3 cell = ivec3(gl_VertexID, gl_VertexID / side, gl_VertexID / (side * side)) % side;
    vec2 here = texelFetch(state, cell, 0).xy, laplacian = -6.0 * here;
    for (int axis = 0; axis < 3; axis++) {
        ivec3 next = ivec3(equal(ivec3(axis), ivec3(0, 1, 2)));
        laplacian += texelFetch(state, min(cell + next, side - 1), 0).xy;
        laplacian += texelFetch(state, max(cell - next, 0), 0).xy;
    }

    float radius = length(2.0 * vec3(cell) / float(side - 1) - 1.0);
    float food = feed * smoothstep(-1.0, -0.85, -radius);  // only within a ball
    float reaction = here.x * here.y * here.y;
    vec2 change = vec2(food * (1.0 - here.x) - reaction, reaction - (feed + kill) * here.y);
    next_state = here + vec2(0.14, 0.06) * laplacian + change;
    next_v = next_state.y;
}
