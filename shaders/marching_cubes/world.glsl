// Places points of the grid in the world.
//
// Defines: UNEVEN is 1 if the slices across x are shifted from their places on an even grid.

#include "samples/samples.glsl"
#include "marching_cubes/cut.glsl"

uniform ivec3 texture_start;  // the texture's first sample, in the whole source
uniform vec3 world_origin;
uniform mat3 to_world, normal_to_world;

struct Vertex {
    vec3 position, normal;
    bool is_cap;  // whether the end of the domain placed it, and not the level
};

#if UNEVEN

uniform sampler2D slice_shifts;

vec3 slice_shift(int slice) {
    return texelFetch(slice_shifts, array_texel(uint(texture_start.x + slice)), 0).xyz;
}

// Returns the derivative of the shift, over the same slices that a gradient spans.
vec3 slice_drift(int slice) {
    int from = max(slice - 1, 0), to = min(slice + 1, sample_counts.x - 1);
    precise vec3 drift = (slice_shift(to) - slice_shift(from)) / float(to - from);
    return drift;
}

#endif

// Transforms the point `offset` cells from the sample `at`, and its gradient, to world space.
Vertex world_vertex(ivec3 at, vec3 offset, vec3 gradient) {
#if UNEVEN
    int next = at.x + int(sign(offset.x));
    vec3 drift = mix(slice_drift(at.x), slice_drift(next), abs(offset.x));
    offset += mix(slice_shift(at.x), slice_shift(next), abs(offset.x));
    gradient.x = (gradient.x - dot(gradient.yz, drift.yz)) / (1.0 + drift.x);
#endif
    precise vec3 position = (world_origin + to_world * vec3(texture_start + at)) + to_world * offset;
    precise vec3 normal = normalize(normal_to_world * gradient);
#if CUT && !CLOSED
    precise vec3 place = position - world_origin;
    if (!is_in_box(place)) {
        precise vec3 on_box = position + slide_to_box(place, normal);
        return Vertex(on_box, normal, true);
    }
#endif
    return Vertex(position, normal, false);
}

// Returns a sample's place, as cut.glsl measures it.
vec3 place_of(ivec3 at) {
    vec3 index = vec3(texture_start + at);
#if UNEVEN
    index += slice_shift(at.x);
#endif
    precise vec3 place = to_world * index;
    return place;
}
