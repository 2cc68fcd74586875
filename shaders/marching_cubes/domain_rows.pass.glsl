// Surveys each word's samples for domain_masks.pass.glsl, in the grid's rows and in one more row on
// each side. A mask of pairs has bit n for the samples n - 1 and n, and so for the cell n - 1.

#include "gl/pass.glsl"
#include "marching_cubes/vertex.glsl"

OUTPUT uvec4 row;       // the pairs that are known; those that are in the box; the samples in it
OUTPUT uvec4 crossing;  // the pairs from which an edge along each axis meets the level in the box

struct Corner {
    uint stored;
    vec3 place;
    bool is_known;
};

Corner corner_at(ivec3 at) {
    ivec3 nearest = clamp(at, ivec3(0), sample_counts - 1);
    uint stored = sample_at(nearest);
    return Corner(stored, place_of(nearest), at == nearest && !(has_gaps && is_nan(stored)));
}

uint meets_level(Corner a, Corner b) {
    vec3 place = mix(a.place, b.place, level_share(a.stored, b.stored));
    return uint(is_inside(a.stored) != is_inside(b.stored) && is_in_box(place));
}

// Returns whether a sample is known, whether it is in the box, and `crossing` for y and z.
uvec4 bits_of(Corner own, ivec3 at) {
    uvec4 bits = uvec4(own.is_known, is_in_box(own.place), 0u, 0u);
#if CUT && !CLOSED
    bits.z = meets_level(own, corner_at(at + ivec3(0, 1, 0)));
    bits.w = meets_level(own, corner_at(at + ivec3(0, 0, 1)));
#endif
    return bits;
}

void run(uint index) {
    ivec3 place = unflatten(index, word_counts + ivec3(0, 2, 2));
    ivec3 at = place * ivec3(WORD_CELLS, 1, 1) + grid_start - 1;
    Corner last = corner_at(at);
    uvec4 first = bits_of(last, at), masks = uvec4(0u);
    uint along_x = 0u;
    for (int n = 0; n < 32; n++) {
        at.x++;
        Corner own = corner_at(at);
        masks |= bits_of(own, at) << n;
        along_x |= meets_level(last, own) << n;
        last = own;
    }
    uvec4 before = masks << 1 | first;
    row = uvec4(masks.xy & before.xy, masks.y, 0u);
    crossing = uvec4(along_x, masks.zw | before.zw, 0u);
}
