// The translucent layers, to be blended over the opaque surfaces.

#include "rendering/layers.glsl"

out vec4 colour;

void main() {
    colour = layers_at(ivec2(gl_FragCoord.xy));
}
