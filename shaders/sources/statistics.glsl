// What the range and the histogram share. Both take a row an invocation, every row_stride rows.

#include "gl/pass.glsl"
#include "gl/unflatten.glsl"
#include "sources/samples.glsl"

uniform uint row_stride;

layout(std430) buffer Statistics {
    uint least, greatest;  // keys of finite samples
    uint counts[256];
};

ivec2 chosen_row(uint index) {
    return divide_exactly(index * row_stride, sample_counts.y).yx;
}
