// Counts each word's cells that have triangles, to form the base of a pyramid.
//
// Defines: AMBIGUOUS counts only the ambiguous cells.

#include "parallel/base.glsl"
#include "marching_cubes/cases.glsl"

uvec2 hp_count(uint leaf, int child) {
    uint listed = word_at(leaf), word = listed & ~MARKED;
    ivec3 origin = word_origin(word);
    uvec4 rows = gather_rows(word, origin);
#ifdef AMBIGUOUS
    uint cells = ambiguous_cells(rows);
#else
    uvec3 planes = triangle_planes(rows);
    uint cells = planes.x | planes.y | planes.z;
#endif
    return uvec2(listed == word ? bitCount(cells & cells_from(origin) & kept_cells(word)) : 0, 0u);
}
