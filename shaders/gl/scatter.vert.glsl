// Scatters or tallies without image stores, by drawing each entry as a point on its texel.

#include "gl/array.glsl"

uniform ivec2 viewport;  // the array's size, plus one row

in uvec4 entry;  // an index, and a value
flat out uvec4 value;

void main() {
    value = entry.yzww;
    // NOWHERE lands in the extra row. Clipping it instead is slower on llvmpipe.
    ivec2 texel = min(array_texel(entry.x), viewport - 1);
    gl_Position = vec4((2.0 * vec2(texel) + 1.0) / vec2(viewport) - 1.0, 0.0, 1.0);
    gl_PointSize = 1.0;
}
