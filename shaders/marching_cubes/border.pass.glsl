// Tests whether any sample on the grid's border is inside: then the surface is open there, or is
// all a cavity. Each row that has such a sample writes `stamp` to the array's only element. So does
// a row in which the surface ends with its domain.

#include "gl/pass.glsl"
#include "marching_cubes/cases.glsl"

uniform uint stamp;

OUTPUT uvec4 mark;  // a scatter

void run(uint row) {
    ivec2 place = unflatten(row, ivec3(grid_size.yz, 1)).xy;
    uint first = word_beyond(0u, place);
    int last = word_counts.x - 1, final_bit = grid_size.x - 1 - last * WORD_CELLS;
    uint inside = fetch(signs, first).x & 1u | fetch(signs, first + uint(last)).x & 1u << final_bit;

    bool on_border = any(equal(place, ivec2(0))) || any(equal(place, grid_size.yz - 1));
    for (int word = 0; word < (on_border ? word_counts.x : 0); word++) {
        inside |= fetch(signs, first + uint(word)).x & low_bits(grid_size.x - word * WORD_CELLS);
    }
#if DOMAIN && !CLOSED
    if (CUT == 1) inside = 0u;  // most of the border lies beyond the box
    for (uint word = first; word <= first + uint(last); word++) {
        ivec3 origin = word_origin(word);
        uvec3 rim = crossed_edges(word, gather_rows(word, origin), origin) & ~inner_edges(word);
        inside |= rim.x | rim.y | rim.z;
    }
#endif
    mark = uvec4(inside == 0u ? NOWHERE : 0u, stamp, 0u, 0u);
}
