#version 430
// A spark finds the point that it comes from, and its rank there says how far it has flown.

//PYRAMID

struct Point { vec4 position, normal; };
layout(std430, binding = 4) readonly buffer Surface { Point points[]; };
out float age;

void main() {
    uvec2 found = hp_locate(uint(gl_VertexID));
    Point from = points[found.x];
    age = float(found.y) / 28.0;
    vec3 position = from.position.xyz + 0.4 * age * (from.normal.xyz + vec3(0.0, 0.0, age));
    gl_Position = vec4(0.8 * position.xz, 0.0, 1.0);
}
