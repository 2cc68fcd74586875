#version 410
// How many sparks each point of the surface gives. Transform feedback records it.

uniform float heat;

in vec3 normal;
flat out uint count;

void main() {
    count = uint(1.0 + heat * max(normal.z, 0.0));
}
