#version 410

in float age;
out vec4 color;

void main() {
    color = vec4(1.0, 0.9 - age, 0.5 - age, 1.0);
}
