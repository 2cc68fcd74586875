// Picks each ambiguous cell's pattern of triangles, by which corners the trilinear interpolant
// joins across its faces and through its interior.

#include "gl/pass.glsl"
#include "parallel/traverse.glsl"
#include "parallel/search.glsl"
#include "marching_cubes/cases.glsl"
#include "marching_cubes/trilinear/interpolant.glsl"

ARRAY(r32ui) patterns;  // indexed by case, joined faces and tunnel

uniform bool level_is_inside;

OUTPUT uvec4 decided;

// A tie goes to the side that the level itself belongs to.
bool is_positive(double margin, bool inside) {
    return margin > 0.0lf || margin == 0.0lf && inside == level_is_inside;
}

// The asymptotic decider returns 1 if a face's inside corners meet at its saddle. The neighbouring
// cell gets the same answer. The table ignores it unless the face's signs alternate.
uint is_joined(dvec4 face, uint first_sign) {
    return uint(is_positive(first_sign != 0u ? saddle(face) : -saddle(face), true));
}

uint joined_faces(Heights cell, uint signs, uint stride) {
    return is_joined(cell.low, signs & 1u) | is_joined(cell.high, signs >> stride & 1u) << 1;
}

// The faces show every connection but one that exists only for an inner range of z. That shows in
// the slice where saddle() peaks. Returns 0, or 1 + 2 * (the tunnel's corner at z = 0) + inside.
uint tunnel(Heights cell) {
    dvec3 quadratic = saddle_along_z(cell);
    bool by_first = quadratic.z < 0.0lf;  // true if the peak favours corners 0 and 3
    // The peak is at z / scale. Dividing would round, and so break ties.
    double z = by_first ? quadratic.y : -quadratic.y, scale = 2.0lf * abs(quadratic.z);
    precise dvec4 slice = cell.low * (scale - z) + cell.high * z, rise = cell.high - cell.low;
    slice = by_first ? slice : slice.yxwz, rise = by_first ? rise : rise.yxwz;

    bool inside = is_positive(slice.x, true);
    dvec4 own = inside ? slice : -slice;
    bool alternates = is_positive(own.w, inside) && is_positive(-own.y, !inside) && is_positive(-own.z, !inside);
    bool is_bounded = greatest(max(abs(cell.low), abs(cell.high))) < MAX_HEIGHT;
    bool is_tunnel = 0.0lf < z && z < scale && alternates && is_positive(discriminant(quadratic), inside);

    // The tunnel starts at the edge whose height shrinks relatively faster along z.
    uint corner = (by_first ? 0u : 1u) ^ (rise.x * slice.w < rise.w * slice.x ? 0u : 3u);
    return is_tunnel && is_bounded ? 1u + 2u * corner + uint(inside) : 0u;
}

void run(uint index) {
    uvec2 found = hp_traverse(index);
    uint word = word_at(found.x);
    uvec4 rows = gather_rows(word);
    uint place = search_word(uvec3(ambiguous_cells(rows) & kept_cells(word), 0u, 0u), found.y).x;
    uint signs = cell_case(rows, int(place));
    Heights cell = heights_from(first_corner(word, place), signs);
    uint joined = joined_faces(rotated(cell), signs, 1u)
                | joined_faces(rotated(rotated(cell)), signs, 2u) << 2
                | joined_faces(cell, signs, 4u) << 4;
    decided = uvec4(word, place, signs, fetch(patterns, 9u * (64u * signs + joined) + tunnel(cell)).x);
}
