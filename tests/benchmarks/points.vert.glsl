// Compaction by one point for each element, first half.

#include "gl/array.glsl"

ARRAY(r32ui) bytes;
flat out uvec2 element;  // its number, and whether it is selected

void main() {
    uint number = uint(gl_VertexID);
    element = uvec2(number, fetch(bytes, number >> 2).x >> 8u * (number & 3u) & 255u);
}
