// Compaction by prefix sum and scatter, on the same words of 32 elements that the pyramid uses.
//
// Defines: STAGE is 0 to count the words, 1 to scan runs of 16 sums in place and hand their totals
// up, 2 to add the scanned totals back down, and 3 to scatter.

#include "gl/pass.glsl"
#include "parallel/digits.glsl"

layout(std430) buffer Sums { uint sums[]; };
layout(std430) buffer Totals { uint totals[]; };
layout(std430) writeonly buffer Rows { uvec2 rows[]; };
uniform uint sum_count, width;

// These stages store for themselves, so they need OpenGL 4.3, and must do nothing twice.
bool is_spare() {
    return gl_GlobalInvocationID.x >= uint(mc_slab_size.x);
}

void run(uint index) {
#if STAGE == 0
    sums[index] = uint(bitCount(members(index).y));
#elif STAGE == 1
    if (is_spare()) return;
    uint total = 0u;
    for (uint at = 16u * index, end = min(at + 16u, sum_count); at < end; at++) {
        uint count = sums[at];
        sums[at] = total;
        total += count;
    }
    totals[index] = total;
#elif STAGE == 2
    if (!is_spare()) sums[index] += totals[index / 16u];
#else
    uint row = sums[index], y = 32u * index / width, x = 32u * index - y * width;
    for (uint bits = members(index).y; bits != 0u; bits &= bits - 1u) {
        rows[row++] = uvec2(y, x + uint(findLSB(bits)));
    }
#endif
}
