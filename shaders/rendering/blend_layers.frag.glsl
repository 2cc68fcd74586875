#include "rendering/layers.glsl"

out vec4 color;

void main() {
    color = layers_at(ivec2(gl_FragCoord.xy));
}
