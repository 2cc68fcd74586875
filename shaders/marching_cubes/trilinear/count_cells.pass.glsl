// Sign words to counts of ambiguous cells, the base of a pyramid that lists them.

#include "parallel/base.glsl"
#include "marching_cubes/cases.glsl"

uint count(uint leaf) {
    uint listed = word_at(leaf), word = listed & ~MARKED;
    ivec3 origin = word_origin(word);
    uint cells = ambiguous_cells(gather_rows(word, origin)) & cells_from(origin);
    return listed == word ? uint(bitCount(cells)) : 0u;
}

void run(uint index) {
    uint counts[5];
    for (int child = 0; child < 5; child++) counts[child] = count(hp_element(index, child));
    hp_set_counts(index, counts);
}
