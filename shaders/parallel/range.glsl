// For a pass that makes a range of a pyramid's outputs, four an invocation. Its buffers have room
// for a multiple of four, and the spare places get copies of the last output.

#include "gl/pass.glsl"
#include "parallel/traverse.glsl"

uniform uint first_output, last_output;

uvec4 output_numbers(uint index) {
    return min(first_output + 4u * index + uvec4(0u, 1u, 2u, 3u), last_output);
}
