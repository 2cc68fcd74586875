// What the signs say about a word's 31 cells, worked out for all of them at once.
//
// The cells' corners lie in four rows of samples. `rows` holds their sign words: the word's own,
// then those one further along y, along z, and along both.
//
// Defines: SKIP_AMBIGUOUS, if given, leaves the ambiguous cells with no triangles. See trilinear/.

#include "marching_cubes/words.glsl"

#ifdef LISTED
ARRAY(rg32ui) signs;  // and the word's leaf
#define signs_and_leaf(word) fetch(signs, word).xy
#else
ARRAY(r32ui) signs;
#define signs_and_leaf(word) uvec2(fetch(signs, word).x, word)
#endif

uvec4 gather_rows(uint word, ivec2 further) {
    return uvec4(
        fetch(signs, word).x,
        fetch(signs, word_beyond(word, ivec2(further.x, 0))).x,
        fetch(signs, word_beyond(word, ivec2(0, further.y))).x,
        fetch(signs, word_beyond(word, further)).x
    );
}

// For a word that has cells.
uvec4 gather_rows(uint word) {
    return gather_rows(word, ivec2(1));
}

// At the grid's far faces a row stands in for its missing neighbour, so no edge seems crossed.
uvec4 gather_rows(uint word, ivec3 origin) {
    return gather_rows(word, ivec2(lessThan(origin.yz + 1, grid_size.yz)));
}

// A cell's case: bit x + 2y + 4z is set where that corner is inside.
uint cell_case(uvec4 rows, int cell) {
    uvec4 pairs = (rows >> cell & 3u) << uvec4(0u, 2u, 4u, 6u);
    return pairs.x | pairs.y | pairs.z | pairs.w;
}

// Those of a word's cells that are in the grid.
uint cells_from(ivec3 origin) {
    bool has_cells = all(lessThan(origin.yz + 1, grid_size.yz));
    return has_cells ? low_bits(min(grid_size.x - 1 - origin.x, WORD_CELLS)) : 0u;
}

// For each axis, the word's samples whose edge along that axis is crossed.
uvec3 crossed_edges(uvec4 rows, ivec3 origin) {
    int remaining = grid_size.x - origin.x;
    uint x_edges = low_bits(min(remaining - 1, WORD_CELLS));
    uint others = low_bits(min(remaining, WORD_CELLS));
    return (rows.xxx ^ uvec3(rows.x >> 1, rows.yz)) & uvec3(x_edges, others, others);
}

// The cells whose signs leave the topology open: those with a face whose signs alternate, and those
// where just two opposite corners differ from the rest.
uint ambiguous_cells(uvec4 rows) {
    uvec4 near = rows, far = rows >> 1;
    uvec4 along_x = near ^ far, round_x = near ^ near.ywxz, unequal = near ^ far.wzyx;
    uvec4 sides = along_x & along_x.ywxz & round_x;
    uint ends = round_x.x & round_x.y & round_x.z;
    uint symmetric = ~(unequal.x | unequal.y | unequal.z | unequal.w);
    uint mixed = round_x.x | round_x.y | round_x.z;
    return sides.x | sides.y | sides.z | sides.w | ends | ends >> 1 | symmetric & mixed;
}

// 32 one-bit additions side by side: (sum, carry).
uvec2 add(uint a, uint b, uint c) {
    return uvec2(a ^ b ^ c, a & b | c & (a ^ b));
}

// Each cell's number of triangles, as three planes of bits worth 1, 2 and 4. No table is needed:
// the case table keeps inside corners apart, and Euler's formula then gives
//
//     triangles = inside corners - 2 * wholly inside faces  (mod 8)
//
// but for 4 more where the cell is full, or lacks just two opposite corners.
uvec3 triangle_planes(uvec4 rows) {
    uvec4 near = rows, far = rows >> 1;

    uvec2 a = add(near.x, near.y, near.z), b = add(far.x, far.y, far.z);
    uvec2 c = add(a.x, b.x, near.w), ones = add(c.x, far.w, 0u);

    // Subtracting six faces is, mod 4, adding their six complements and 2 more.
    uvec4 both = near & far;
    uvec2 d = add(~(both.x & both.y), ~(both.z & both.w), ~(near.x & near.y & near.z & near.w));
    uvec2 e = add(~(both.x & both.z), ~(both.y & both.w), ~(far.x & far.y & far.z & far.w));
    uvec2 f = add(a.y, b.y, c.y), g = add(ones.y, d.x, e.x), twos = add(f.x, g.x, 0u);
    uint fours = ~(d.y ^ e.y ^ f.y ^ g.y ^ twos.y);

    uvec4 unequal = near ^ far.wzyx;  // opposite corners
    uint symmetric = ~(unequal.x | unequal.y | unequal.z | unequal.w);
    uint three_pairs = near.x & near.y & (near.z | near.w) | near.z & near.w & (near.x | near.y);
    uvec3 planes = uvec3(ones.x, twos.x, fours ^ symmetric & three_pairs);
#ifdef SKIP_AMBIGUOUS
    planes &= ~ambiguous_cells(rows);
#endif
    return planes;
}

uint triangles_in(uvec3 planes, uint cells) {
    ivec3 counts = bitCount(planes & cells);
    return uint(counts.x + 2 * counts.y + 4 * counts.z);
}
