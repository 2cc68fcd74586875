// A grid edge with one end inside and one outside has one vertex. It lies where linear
// interpolation between the two samples meets the level, and its normal is their gradients,
// interpolated likewise. Start reading at edge_vertex(), at the end.
//
// Every mode and brick must get the same bits for an edge. So each function marks its results
// `precise`, which stops a compiler fusing or reordering arithmetic within that function.
//
// Defines: NARROW_BAND is as in classify.pass.glsl, and DOMAIN, CLOSED and CUT as in domain.glsl.

#include "samples/samples.glsl"
#include "marching_cubes/world.glsl"
#include "samples/nodes.glsl"

uniform vec2 level;           // on value_of()'s scale, as a sum of two floats for precision
uniform float outward;        // +1 if values rise towards the outside, else -1

// This tests the bits, because drivers may assume that arithmetic never meets a NaN.
float finite_or(float value, float otherwise) {
    return (floatBitsToUint(value) & 0x7f800000u) == 0x7f800000u ? otherwise : value;
}

// Returns how far the level is from one sample to the next, or a half if either is not finite.
float level_share(uint from, uint to) {
    float rise = finite_or(value_of(to) - value_of(from), 0.0);
    precise float share = finite_or(((level.x - value_of(from)) + level.y) / rise, 0.5);
    return rise == 0.0 ? 0.5 : share;
}

vec3 rises(uvec3 from, uvec3 to) {
    return vec3(
        finite_or(value_of(to.x) - value_of(from.x), 0.0),
        finite_or(value_of(to.y) - value_of(from.y), 0.0),
        finite_or(value_of(to.z) - value_of(from.z), 0.0)
    );
}

#define along(vector, axis) (axis.x ? vector.x : axis.y ? vector.y : vector.z)

// A sample's six neighbours and its gradient: central differences, or one-sided at the border
// and next to a gap.
struct Stencil {
    uvec3 before, after;
    vec3 gradient;
};

// The gradient is the rise over the cell that starts at the sample `cell`.
Stencil stencil_at(ivec3 at, ivec3 cell) {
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
#if UNEVEN
    // This is the slope of the parabola through three samples: the shorter step counts for more.
    Steps steps = steps_at(at);
    uvec3 middle = uvec3(sample_at(at));
    vec3 side = steps_at(cell).after;
    precise vec3 weight_after = mix(vec3(to - at), steps.before / (steps.before + steps.after), equal(to - from, ivec3(2)));
    precise vec3 gradient = rises(low, middle) * ((1.0 - weight_after) * side / steps.before)
                          + rises(middle, high) * (weight_after * side / steps.after);
    gradient = clamp(gradient, -1e38, 1e38);
#else
    precise vec3 gradient = rises(low, high) * (1.5 - 0.5 * vec3(to - from));
#endif
    return Stencil(before, after, gradient);
}

uniform bool has_gaps;  // if not, missing samples are in the domain

// Returns the share of an edge that is in the domain, which ends at the last sample before a gap.
// If it ends at the box instead, this also gives the box's normal.
float domain_end(ivec3 from, ivec3 to, uint sample_beyond, inout vec3 box_normal) {
    vec3 end = place_of(to);
    if (is_in_box(end) || has_gaps && is_nan(sample_beyond)) return 0.0;
    return share_in_box(place_of(from), end, box_normal);
}

// Returns the vertex on the edge from the grid's sample `start` along axis 0, 1 or 2.
Vertex edge_vertex(ivec3 start, int axis_number) {
    bvec3 axis = equal(ivec3(axis_number), ivec3(0, 1, 2));
    ivec3 last = sample_counts - 1, first = start + grid_start;
    ivec3 a = clamp(first, ivec3(0), last), b = clamp(first + ivec3(axis), ivec3(0), last);
    Stencil around_a = stencil_at(a, a), around_b = stencil_at(b, a);
    // Each end is in the other's stencil, which saves two fetches.
    uint sample_a = along(around_b.before, axis), sample_b = along(around_a.after, axis);
    float rise = finite_or(value_of(sample_b) - value_of(sample_a), 0.0);

    precise float t = level_share(sample_a, sample_b);
    float leaving = is_inside(sample_a) ? 1.0 : -1.0;  // +1 if the edge runs from inside to outside
    bool is_cap = false;
    vec3 box_normal = vec3(0.0);
#if DOMAIN && CLOSED
    bool has_a = in_domain(start), has_b = in_domain(start + ivec3(axis));
    if (!(has_a && has_b)) {
        // The edge leaves the domain. Its vertex is at the domain's end, unless the level is nearer.
        leaving = has_a ? 1.0 : -1.0;
        uint beyond = has_a ? sample_b : sample_a;
        float to_level = is_inside(beyond) ? 2.0 : has_a ? t : 1.0 - t;
        float to_end = domain_end(has_a ? a : b, has_a ? b : a, beyond, box_normal);
        is_cap = to_end < to_level;
        if (is_cap) t = has_a ? to_end : 1.0 - to_end;
    }
#endif
    // Stay off both ends: vertices that met at a sample would weld into a non-manifold point.
    vec3 margins = margins_at(a);
    float margin = along(margins, axis);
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
    offset = mix(offset, 0.25 * margins * inward * vec3(not(axis)), cap);
    gradient = mix(gradient, -inward * vec3(axis), cap);
    Vertex vertex = world_vertex(a, offset, gradient);
#if DOMAIN && CLOSED
    vertex.is_cap = is_cap;
    if (is_cap && box_normal != vec3(0.0)) vertex.normal = box_normal;
#endif
    return vertex;
}
