// For each ambiguous cell, what the interpolant joins across its faces and through it, and so which
// pattern of triangles it takes.

#include "gl/pass.glsl"
#include "parallel/traverse.glsl"
#include "parallel/search.glsl"
#include "marching_cubes/cases.glsl"
#include "marching_cubes/trilinear/interpolant.glsl"

ARRAY(r32ui) patterns;  // by case, joined faces and tunnel

uniform bool level_is_inside;

OUTPUT uvec4 decided;

bool wins(double margin, bool inside) {
    return margin > 0.0lf || margin == 0.0lf && inside == level_is_inside;
}

// Whether a face's inside corners meet at its saddle. The cell beyond gets the same answer. The
// table ignores it unless the signs alternate.
uint is_joined(dvec4 face, uint first_sign) {
    return uint(wins(first_sign != 0u ? saddle(face) : -saddle(face), true));
}

uint joined_faces(Heights cell, uint signs, uint stride) {
    return is_joined(cell.low, signs & 1u) | is_joined(cell.high, signs >> stride & 1u) << 1;
}

// The faces see all that the slices along z join, but for what they join only part of the way. That
// shows where their saddle peaks. Gives 0, or 1 + 2 * (the corner at z = 0 that it leads from) + inside.
uint tunnel(Heights cell) {
    dvec3 quadratic = saddle_along_z(cell);
    bool by_first = quadratic.z < 0.0lf;  // whether the peak favours corners 0 and 3
    double at = by_first ? quadratic.y : -quadratic.y, of = 2.0lf * abs(quadratic.z);
    precise dvec4 slice = cell.low * (of - at) + cell.high * at, rise = cell.high - cell.low;
    slice = by_first ? slice : slice.yxwz, rise = by_first ? rise : rise.yxwz;

    bool inside = wins(slice.x, true);
    dvec4 own = inside ? slice : -slice;
    bool alternates = wins(own.w, inside) && wins(-own.y, !inside) && wins(-own.z, !inside);
    bool is_bounded = greatest(max(abs(cell.low), abs(cell.high))) < BOUNDLESS;
    bool is_open = 0.0lf < at && at < of && alternates && wins(discriminant(quadratic), inside);

    // It leads from the edge that fades the faster along z.
    uint corner = (by_first ? 0u : 1u) ^ (rise.x * slice.w < rise.w * slice.x ? 0u : 3u);
    return is_open && is_bounded ? 1u + 2u * corner + uint(inside) : 0u;
}

void run(uint index) {
    uvec2 found = hp_traverse(index);
    uint word = word_at(found.x);
    uvec4 rows = gather_rows(word);
    uint place = search_word(uvec3(ambiguous_cells(rows), 0u, 0u), found.y).x;
    uint signs = cell_case(rows, int(place));
    Heights cell = heights_from(first_corner(word, place), signs);
    uint joined = joined_faces(turned(cell), signs, 1u)
                | joined_faces(turned(turned(cell)), signs, 2u) << 2
                | joined_faces(cell, signs, 4u) << 4;
    decided = uvec4(word, place, signs, fetch(patterns, 9u * (64u * signs + joined) + tunnel(cell)).x);
}
