// A grid edge with one end inside and one outside has one vertex. It lies where linear
// interpolation between the two samples meets the level, and its normal is their gradients,
// interpolated likewise. Start reading at edge_vertex(), at the end.
//
// Every mode and brick must get the same bits for an edge. So each function marks its results
// `precise`, which stops a compiler fusing or reordering arithmetic within that function.
//
// Defines: UNEVEN is 1 if the slices across x are shifted from their places on an even grid.
// NARROW_BAND is as in classify.pass.glsl.

#include "samples/samples.glsl"
#include "marching_cubes/domain.glsl"
#include "samples/nodes.glsl"

uniform vec2 level;           // on value_of()'s scale, as a sum of two floats for precision
uniform float outward;        // +1 if values rise towards the outside, else -1
uniform vec3 edge_margin;     // the least distance from a vertex to a sample, in cells
uniform ivec3 texture_start;  // the texture's first sample, in the whole source
uniform vec3 world_origin;
uniform mat3 to_world, normal_to_world;

struct Vertex {
    vec3 position, normal;
    bool is_cap;  // whether the end of the domain placed it, and not the level
};

// This tests the bits, because drivers may assume that arithmetic never meets a NaN.
float finite_or(float value, float otherwise) {
    return (floatBitsToUint(value) & 0x7f800000u) == 0x7f800000u ? otherwise : value;
}

#define along(vector, axis) (axis.x ? vector.x : axis.y ? vector.y : vector.z)

// A sample's six neighbours and its gradient: central differences, or one-sided at the border
// and next to a gap.
struct Stencil {
    uvec3 before, after;
    vec3 gradient;
};

Stencil stencil_at(ivec3 at) {
    ivec3 from = max(at - 1, 0), to = min(at + 1, sample_counts - 1);
    uvec3 before = uvec3(
        sample_at(ivec3(from.x, at.yz)), sample_at(ivec3(at.x, from.y, at.z)),
        sample_at(ivec3(at.xy, from.z))
    );
    uvec3 after = uvec3(
        sample_at(ivec3(to.x, at.yz)), sample_at(ivec3(at.x, to.y, at.z)),
        sample_at(ivec3(at.xy, to.z))
    );
    uvec3 low = before, high = after;
#if DOMAIN
    uint own = sample_at(at);
    for (int axis = 0; axis < 3; axis++) {
        if (is_nan(before[axis])) low[axis] = own, from[axis] = at[axis];
        if (is_nan(after[axis])) high[axis] = own, to[axis] = at[axis];
    }
#endif
    vec3 rise = vec3(
        finite_or(value_of(high.x) - value_of(low.x), 0.0),
        finite_or(value_of(high.y) - value_of(low.y), 0.0),
        finite_or(value_of(high.z) - value_of(low.z), 0.0)
    );
    precise vec3 gradient = rise * (1.5 - 0.5 * vec3(to - from));
    return Stencil(before, after, gradient);
}

// Scales a vector so that its squared length can neither overflow nor underflow.
vec3 rescaled(vec3 vector) {
    vec3 size = abs(vector);
    precise vec3 result = vector / max(size.x, max(size.y, size.z));
    return result;
}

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
    return Vertex(position, normal, false);
}

// Returns the vertex on the edge from the grid's sample `start` along axis 0, 1 or 2.
Vertex edge_vertex(ivec3 start, int axis_number) {
    bvec3 axis = equal(ivec3(axis_number), ivec3(0, 1, 2));
    ivec3 last = sample_counts - 1, first = start + grid_start;
    ivec3 a = clamp(first, ivec3(0), last), b = clamp(first + ivec3(axis), ivec3(0), last);
    Stencil around_a = stencil_at(a), around_b = stencil_at(b);
    // Each end is in the other's stencil, which saves two fetches.
    uint sample_a = along(around_b.before, axis), sample_b = along(around_a.after, axis);
    float rise = finite_or(value_of(sample_b) - value_of(sample_a), 0.0);

    precise float t = finite_or(((level.x - value_of(sample_a)) + level.y) / rise, 0.5);
    t = rise == 0.0 ? 0.5 : t;
    float leaving = is_inside(sample_a) ? 1.0 : -1.0;  // +1 if the edge runs from inside to outside
    bool is_cap = false;
#if DOMAIN && CLOSED
    // An edge that leaves the domain has its vertex at the end that is still in it.
    bool has_a = in_domain(start), has_b = in_domain(start + ivec3(axis));
    is_cap = !(has_a && has_b);
    if (is_cap) t = has_a ? 0.0 : 1.0, leaving = has_a ? 1.0 : -1.0;
#endif
    // Stay off both ends: vertices that met at a sample would weld into a non-manifold point.
    float margin = along(edge_margin, axis);
    t = clamp(t, margin, 1.0 - margin);
    precise vec3 offset = vec3(axis) * t;

    // The normal must point from the inside end towards the outside end. In a thin layer central
    // differences may not, and then the edge's own difference replaces that component.
    precise vec3 gradient = outward * mix(around_a.gradient, around_b.gradient, t);
    float steepness = along(gradient, axis) * leaving;
    steepness = steepness < 0.1 * abs(rise) ? abs(rise) : steepness;
    steepness = steepness < 1e-37 ? 1.0 : steepness;
    gradient = rescaled(mix(gradient, vec3(steepness * leaving), axis));
    gradient = is_cap ? leaving * vec3(axis) : gradient;

#ifdef NARROW_BAND
    // Samples are missing only if the Lipschitz bound was false. The vertex then goes midway.
    uvec2 sides = sides_from(node_of(a)) & 1u;
    if (sides.x != sides.y) leaving = is_inside(INFINITY) == (sides.y == 1u) ? 1.0 : -1.0;
    if (!is_evaluated(max(a - 1, 0), min(b + 1, last))) offset = 0.5 * vec3(axis), gradient = leaving * vec3(axis);
#endif

    // An edge into the padding has a == b, so its vertex is on the real sample, which makes a flat
    // cap. Where caps meet, each draws back a little in its plane, so that they share no position.
    bvec3 cap = bvec3(a == b);
    vec3 inward = vec3(equal(a, ivec3(0))) - vec3(equal(a, last));
    offset = mix(offset, 0.25 * edge_margin * inward * vec3(not(axis)), cap);
    gradient = mix(gradient, -inward * vec3(axis), cap);
    Vertex vertex = world_vertex(a, offset, gradient);
    vertex.is_cap = is_cap;
    return vertex;
}
