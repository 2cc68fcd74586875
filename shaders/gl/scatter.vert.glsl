// A scatter or a tally with no image stores: each entry is a point on its texel of the array.

#include "gl/array.glsl"

uniform ivec2 viewport;  // the array, and a row above it

in uvec4 entry;  // an index, and a value
flat out uvec4 value;

void main() {
    value = entry.yzww;
    // NOWHERE goes to that row. Clipping it instead is slower on llvmpipe.
    ivec2 texel = min(array_texel(entry.x), viewport - 1);
    gl_Position = vec4((2.0 * vec2(texel) + 1.0) / vec2(viewport) - 1.0, 0.0, 1.0);
    gl_PointSize = 1.0;
}
