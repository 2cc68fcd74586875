// Sign words to vertex counts, the base of a second pyramid. A word owns the edges that start at
// its first 31 samples, and each crossed edge has one vertex.

#include "gl/pass.glsl"
#include "parallel/counts.glsl"
#include "surface/rows.glsl"


void run(uint word) {
    ivec3 origin = word_origin(word);
    ivec3 counts = bitCount(crossed_edges(gather_rows(word, origin), origin));
    hp_set_count(word, uint(counts.x + counts.y + counts.z));
}
