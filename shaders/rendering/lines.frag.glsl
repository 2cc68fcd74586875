#include "rendering/unlit.glsl"

in vec3 line_color;
out vec4 color;

void main() {
    color = vec4(line_color, UNLIT);
}
