#include "rendering/lighting.glsl"

uniform vec4 paint;

in vec3 view_normal;
out vec4 color;

void main() {
    color = vec4(lit(paint.rgb, normalize(view_normal)), 1.0);
}
