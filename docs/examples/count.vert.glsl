#version 410
// Counts the sparks that each surface point emits. Transform feedback records it.

uniform float heat;

in vec3 normal;
flat out uint count;

void main() {
    count = uint(1.0 + heat * max(normal.z, 0.0));
}
