// Marks each cubic block of cells that the surface crosses, as its samples' signs differ.

#include "gl/pass.glsl"
#include "marching_cubes/cases.glsl"

uniform ivec3 block_counts;
uniform int block_side;

OUTPUT uint occupied;

void run(uint index) {
    ivec3 first = unflatten(index, block_counts) * block_side;
    ivec3 last = min(first + block_side, grid_size - 1);
    uint inside = 0u, outside = 0u;
    for (int x = first.x / WORD_CELLS; x * WORD_CELLS < last.x; x++) {
        uint wanted = low_bits(last.x + 1 - x * WORD_CELLS) & ~low_bits(first.x - x * WORD_CELLS);
        for (int z = first.z; z <= last.z; z++) {
            for (int y = first.y; y <= last.y; y++) {
                uint word = fetch(signs, word_beyond(uint(x), ivec2(y, z))).x;
                inside |= word & wanted;
                outside |= ~word & wanted;
            }
        }
    }
    occupied = uint(inside != 0u && outside != 0u);
}
