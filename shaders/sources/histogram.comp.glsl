// Counts finite samples into bins, one row an invocation.

#include "gl/pass.glsl"
#include "gl/unflatten.glsl"
#include "sources/samples.glsl"

const float BINS = 256.0;

uniform vec2 ends;  // as value_of() gives values
uniform uint row_stride;

layout(std430) buffer Result { uint counts[]; };

void run(uint index) {
    ivec2 row = divide_exactly(index * row_stride, sample_counts.y);
    float per_value = BINS / max(ends.y - ends.x, 1e-30);
    for (int x = is_spare() ? -1 : sample_counts.x - 1; x >= 0; x--) {
        uint key = key_at(ivec3(x, row.yx));
        float bin = clamp((value_of(key) - ends.x) * per_value, 0.0, BINS - 1.0);
        if (is_finite(key)) atomicAdd(counts[int(bin)], 1u);
    }
}
