// A cell's case is the signs of its eight corners, and fixes its triangles. This file works on the
// 31 cells of a word at once: bit n of each uint belongs to cell n.
//
// The corners lie in four rows of samples. `rows` holds their sign words: the word's own, then its
// neighbours along y, along z and along both. So bit n of `rows` has cell n's four corners at x = 0
// (`near`), and bit n of `rows >> 1` has the four at x = 1 (`far`).
//
// Defines: SKIP_AMBIGUOUS gives ambiguous cells no triangles, and leaves them to trilinear/.

#include "marching_cubes/domain.glsl"

#ifdef LISTED
ARRAY(rg32ui) signs;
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

// Returns the rows of a word that is known to have cells.
uvec4 gather_rows(uint word) {
    return gather_rows(word, ivec2(1));
}

// Returns the rows of any word. A missing row repeats its neighbour, so no edge to it is crossed.
uvec4 gather_rows(uint word, ivec3 origin) {
    return gather_rows(word, ivec2(lessThan(origin.yz + 1, grid_size.yz)));
}

// Returns one cell's case, 0 to 255: bit x + 2y + 4z is set if that corner is inside.
uint cell_case(uvec4 rows, int cell) {
    uvec4 pairs = (rows >> cell & 3u) << uvec4(0u, 2u, 4u, 6u);
    return pairs.x | pairs.y | pairs.z | pairs.w;
}

// Returns a mask of the word's cells that lie within the grid.
uint cells_from(ivec3 origin) {
    bool has_cells = all(lessThan(origin.yz + 1, grid_size.yz));
    return has_cells ? low_bits(min(grid_size.x - 1 - origin.x, WORD_CELLS)) : 0u;
}

// Returns a mask for each axis of the edges that start in this word and have a vertex: those whose
// ends differ in sign.
uvec3 crossed_edges(uint word, uvec4 rows, ivec3 origin) {
    int remaining = grid_size.x - origin.x;
    uint x_edges = low_bits(min(remaining - 1, WORD_CELLS));
    uint others = low_bits(min(remaining, WORD_CELLS));
    return (rows.xxx ^ uvec3(rows.x >> 1, rows.yz)) & uvec3(x_edges, others, others) & kept_edges(word);
}

// Returns a mask of the cells whose signs do not decide their topology: those with a face whose
// signs alternate, and those where just two opposite corners differ from the rest.
uint ambiguous_cells(uvec4 rows) {
    uvec4 near = rows, far = rows >> 1;
    uvec4 along_x = near ^ far, round_x = near ^ near.ywxz, unequal = near ^ far.wzyx;
    uvec4 sides = along_x & along_x.ywxz & round_x;
    uint ends = round_x.x & round_x.y & round_x.z;
    uint symmetric = ~(unequal.x | unequal.y | unequal.z | unequal.w);
    uint mixed = round_x.x | round_x.y | round_x.z;
    return sides.x | sides.y | sides.z | sides.w | ends | ends >> 1 | symmetric & mixed;
}

// A full adder for each of the 32 bits. Returns (sum, carry).
uvec2 add(uint a, uint b, uint c) {
    return uvec2(a ^ b ^ c, a & b | c & (a ^ b));
}

// Counts each cell's triangles with no table, as three bit planes worth 1, 2 and 4.
//
// Say that V corners, E edges and F faces are wholly inside. Then 3V - 2E edges are crossed. The
// case table never joins inside corners diagonally, so by Euler's formula the crossed edges form
// V - E + F loops. A loop of k edges makes k - 2 triangles, which leaves
//
//     triangles = V - 2F  (mod 8)
//
// plus 4 in two exceptions: the cell is full, or lacks just two opposite corners.
uvec3 triangle_planes(uvec4 rows) {
    uvec4 near = rows, far = rows >> 1;

    uvec2 a = add(near.x, near.y, near.z), b = add(far.x, far.y, far.z);
    uvec2 c = add(a.x, b.x, near.w), ones = add(c.x, far.w, 0u);  // these sum V

    // Subtracting six faces is, mod 4, adding their six complements and 2 more.
    uvec4 both = near & far;
    uvec2 d = add(~(both.x & both.y), ~(both.z & both.w), ~(near.x & near.y & near.z & near.w));
    uvec2 e = add(~(both.x & both.z), ~(both.y & both.w), ~(far.x & far.y & far.z & far.w));
    uvec2 f = add(a.y, b.y, c.y), g = add(ones.y, d.x, e.x), twos = add(f.x, g.x, 0u);
    uint fours = ~(d.y ^ e.y ^ f.y ^ g.y ^ twos.y);

    uvec4 unequal = near ^ far.wzyx;  // the exceptions have equal opposite corners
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
