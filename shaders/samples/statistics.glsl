// The range and histogram passes read one row of samples in every row_stride.

#include "gl/pass.glsl"
#include "samples/samples.glsl"

uniform uint row_stride;

ivec2 chosen_row(uint index) {
    return divide_exactly(index * row_stride, sample_counts.y).yx;
}
