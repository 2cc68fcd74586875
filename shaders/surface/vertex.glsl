// The vertex on a crossed edge. Every mode, and the indexed mesh, gets its vertices here.
//
// Defines: UNEVEN is 1 where the slices across x are not where an even grid would put them.

#include "sources/samples.glsl"
#include "surface/words.glsl"

uniform vec2 level;        // as value_of() gives values, in two parts for precision
uniform float outward;     // +1 if values rise towards the outside, else -1
uniform vec3 edge_margin;  // by axis, in cells
uniform vec3 world_origin;
uniform mat3 to_world, normal_to_world;
uniform sampler2D slice_shifts;

struct Vertex {
    vec3 position;
    vec3 normal;
};

// By its bits: drivers may assume that arithmetic never meets a NaN.
float finite_or(float value, float otherwise) {
    return (floatBitsToUint(value) & 0x7f800000u) == 0x7f800000u ? otherwise : value;
}

float along(vec3 vector, ivec3 axis) {
    return axis.x == 1 ? vector.x : axis.y == 1 ? vector.y : vector.z;
}

ivec3 clamped(ivec3 at) {
    return clamp(at, ivec3(0), sample_counts - 1);
}

// One over the distance between two samples on an axis, which are 1 or 2 apart.
float per_step(ivec3 from, ivec3 to) {
    ivec3 apart = to - from;
    return apart.x + apart.y + apart.z == 2 ? 0.5 : 1.0;
}

// A central difference, or a one-sided one at the border.
float slope(ivec3 at, ivec3 axis) {
    ivec3 from = clamped(at - axis), to = clamped(at + axis);
    return finite_or((value_of(key_at(to)) - value_of(key_at(from))) * per_step(from, to), 0.0);
}

// The same direction, at a length whose square can neither overflow nor vanish.
vec3 tamed(vec3 vector) {
    vec3 size = abs(vector);
    return vector / max(size.x, max(size.y, size.z));
}

vec3 slice_shift(int slice) {
    return texelFetch(slice_shifts, array_texel(uint(slice)), 0).xyz;
}

// How fast the shift changes, over the same slices that slope() spans.
vec3 slice_drift(int slice) {
    int from = max(slice - 1, 0), to = min(slice + 1, sample_counts.x - 1);
    return (slice_shift(to) - slice_shift(from)) / float(to - from);
}

// From a point `offset` away from a sample, and a gradient there, to world space.
Vertex placed(ivec3 at, vec3 offset, vec3 gradient) {
#if UNEVEN
    int next = at.x + int(sign(offset.x));
    vec3 drift = mix(slice_drift(at.x), slice_drift(next), abs(offset.x));
    offset += mix(slice_shift(at.x), slice_shift(next), abs(offset.x));
    gradient.x = (gradient.x - dot(gradient.yz, drift.yz)) / (1.0 + drift.x);
#endif
    precise vec3 position = (world_origin + to_world * vec3(at)) + to_world * offset;
    return Vertex(position, normalize(normal_to_world * gradient));
}

// `start` is in the padded grid.
Vertex edge_vertex(ivec3 start, int axis_number) {
    ivec3 axis = ivec3(equal(ivec3(axis_number), ivec3(0, 1, 2)));
    ivec3 a = clamped(start - padding), b = clamped(start - padding + axis);
    uint key_a = key_at(a);
    float value_a = value_of(key_a), value_b = value_of(key_at(b));
    float rise = value_b - value_a;

    precise float t = ((level.x - value_a) + level.y) / rise;
    t = finite_or(rise, 0.0) == 0.0 ? 0.5 : finite_or(t, 0.5);
    // Stay off both ends: vertices that met at a sample would weld into a non-manifold point.
    float margin = along(edge_margin, axis);
    t = clamp(t, margin, 1.0 - margin);

    // The normal must lead from the inside end to the outside end. Where central differences
    // disagree, as in thin layers, the edge itself decides.
    ivec3 before = clamped(a - axis), after = clamped(b + axis);
    float slope_a = (value_b - value_of(key_at(before))) * per_step(before, b);
    float slope_b = (value_of(key_at(after)) - value_a) * per_step(a, after);
    float leaving = is_inside(key_a) ? 1.0 : -1.0;
    float steepness = finite_or(mix(slope_a, slope_b, t), 0.0) * outward * leaving;
    if (steepness < 0.1 * abs(finite_or(rise, 0.0))) steepness = abs(finite_or(rise, 0.0));
    if (steepness < 1e-37) steepness = 1.0;

    vec3 gradient = tamed(
        vec3(axis) * steepness * leaving
        + vec3(axis.yzx) * outward * mix(slope(a, axis.yzx), slope(b, axis.yzx), t)
        + vec3(axis.zxy) * outward * mix(slope(a, axis.zxy), slope(b, axis.zxy), t)
    );
    vec3 offset = vec3(axis) * t;

    // An edge into the padding has its vertex on the real sample, which makes a flat cap. Where
    // caps meet, each draws back a little within its plane, so that they share no position.
    if (a == b) {
        vec3 inward = vec3(equal(a, ivec3(0))) - vec3(equal(a, sample_counts - 1));
        offset = 0.25 * edge_margin * inward * vec3(1 - axis);
        gradient = -inward * vec3(axis);
    }
    return placed(a, offset, gradient);
}
