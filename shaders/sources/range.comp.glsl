// The least and the greatest key of a finite sample, one row an invocation.

#include "gl/pass.glsl"
#include "gl/unflatten.glsl"
#include "sources/samples.glsl"

layout(std430) buffer Result { uint least, greatest; };

void run(uint index) {
    ivec2 row = divide_exactly(index, sample_counts.y);
    uint low = ~0u, high = 0u;
    for (int x = sample_counts.x - 1; x >= 0; x--) {
        uint key = key_at(ivec3(x, row.yx));
        low = is_finite(key) ? min(low, key) : low;
        high = is_finite(key) ? max(high, key) : high;
    }
    atomicMin(least, low);
    atomicMax(greatest, high);
}
