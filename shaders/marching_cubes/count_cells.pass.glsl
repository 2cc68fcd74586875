// Counts each word's cells that have triangles, to form the base of a pyramid.
//
// Defines: AMBIGUOUS counts only the ambiguous cells.

#include "parallel/base.glsl"
#include "marching_cubes/cases.glsl"

uint count(uint leaf) {
    uint listed = word_at(leaf), word = listed & ~MARKED;
    ivec3 origin = word_origin(word);
    uvec4 rows = gather_rows(word, origin);
#ifdef AMBIGUOUS
    uint cells = ambiguous_cells(rows);
#else
    uvec3 planes = triangle_planes(rows);
    uint cells = planes.x | planes.y | planes.z;
#endif
    return listed == word ? uint(bitCount(cells & cells_from(origin))) : 0u;
}

void run(uint index) {
    uint counts[5];
    for (int child = 0; child < 5; child++) counts[child] = count(hp_element(index, child));
    hp_set_counts(index, counts);
}
