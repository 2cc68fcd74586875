#version 410
// Each spark finds its source point. Its rank among that point's sparks gives its age.

//PYRAMID

uniform sampler2D points;  // a row of positions, and a row of normals
out float age;

void main() {
    uvec2 found = hp_locate(uint(gl_VertexID));
    vec3 start = texelFetch(points, ivec2(found.x, 0), 0).xyz;
    vec3 normal = texelFetch(points, ivec2(found.x, 1), 0).xyz;
    age = float(found.y) / 28.0;
    vec3 position = start + 0.4 * age * (normal + vec3(0.0, 0.0, age));
    gl_Position = vec4(0.8 * position.xz, 0.0, 1.0);
}
