#version 430
// How many sparks each point of the surface gives.

layout(local_size_x = 64) in;

struct Point { vec4 position, normal; };
layout(std430, binding = 4) readonly buffer Surface { Point points[]; };
layout(std430, binding = 5) writeonly buffer Counts { uint counts[]; };
uniform float heat;

void main() {
    uint point = gl_GlobalInvocationID.x;
    if (point < counts.length()) counts[point] = uint(1.0 + heat * max(points[point].normal.z, 0.0));
}
