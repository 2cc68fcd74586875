// Helpers for a pass that writes a range of a pyramid's outputs, four in each invocation. Its
// buffers hold a multiple of four, and the spare places get copies of the last output.

#include "gl/pass.glsl"
#include "parallel/traverse.glsl"

uniform uint first_output, last_output;

uvec4 output_numbers(uint index) {
    return min(first_output + 4u * index + uvec4(0u, 1u, 2u, 3u), last_output);
}

// Packs four rows of three numbers end to end, for a buffer.
vec4[3] packed_rows(vec3 a, vec3 b, vec3 c, vec3 d) {
    return vec4[](vec4(a, b.x), vec4(b.yz, c.xy), vec4(c.z, d));
}

uvec4[3] packed_rows(uvec3 a, uvec3 b, uvec3 c, uvec3 d) {
    return uvec4[](uvec4(a, b.x), uvec4(b.yz, c.xy), uvec4(c.z, d));
}
