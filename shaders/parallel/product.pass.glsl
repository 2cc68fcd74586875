// Multiplies a sparse matrix by up to four vectors, one row in each invocation.
//
// Defines: WIDTH is 1 or 4, the number of vectors. No row is longer than MAX_ROW_LENGTH.

#include "gl/pass.glsl"

#if WIDTH == 1
ARRAY(r32ui) factors;
#else
ARRAY(rgba32ui) factors;
#endif
ARRAY(r32ui) row_starts;
ARRAY(rgba32ui) entries;  // two (column, value) pairs in each texel

OUTPUT uint product;
OUTPUT uvec4 products;

vec4 term(uvec2 entry, bool in_row) {
    vec4 scaled = uintBitsToFloat(entry.y) * uintBitsToFloat(fetch(factors, entry.x));
    return mix(vec4(0.0), scaled, bvec4(in_row));
}

void run(uint row) {
    uint start = fetch(row_starts, row).x, end = fetch(row_starts, row + 1u).x;
    uint at = start & ~1u;
    int rounds = int(min(end - at, uint(MAX_ROW_LENGTH) + 1u) + 3u >> 2);
    vec4 sum = vec4(0.0);
    do {
        uvec4 one = fetch(entries, at >> 1), other = fetch(entries, (at >> 1) + 1u);
        bvec4 in_row = lessThan(at - start + uvec4(0u, 1u, 2u, 3u), uvec4(end - start));
        sum += (term(one.xy, in_row.x) + term(one.zw, in_row.y))
             + (term(other.xy, in_row.z) + term(other.zw, in_row.w));
        at += 4u;
    } while (--rounds > 0);
    products = floatBitsToUint(sum);
    product = products.x;
}
