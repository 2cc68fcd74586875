// Emits a rectangle over a ball's samples in one slice.

#include "sources/particles.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

flat in uvec2 ball_and_slice[];
flat out vec4 centre_and_reach;
flat out int slice;

void main() {
    Ball it = ball(ball_and_slice[0].x);
    int z = it.first.z + int(ball_and_slice[0].y);
    for (int corner = 0; corner < 4; corner++) {
        ivec2 at = it.first.xy - texture_start.xy + ivec2(corner & 1, corner >> 1) * it.counts.xy;
        gl_Position = vec4(2.0 * vec2(at) / vec2(sample_counts.xy) - 1.0, 0.0, 1.0);
        gl_Layer = z - texture_start.z;
        centre_and_reach = vec4(it.centre, it.reach), slice = z;
        EmitVertex();
    }
}
