// Tests whether a face that a collapse would make keeps the topology and the tolerance.
//
// The face (from, a, b) would become (to, a, b). It checks the edge from `to` to b, and the face
// before it checks the other. Defines: TRACED is 1 if there is a tolerance.

#include "gl/pass.glsl"
#include "filters/fans.glsl"
#if TRACED
#include "filters/trace.glsl"
#endif

ARRAY(rg32ui) moves;  // a corner at `from`, and `to`

OUTPUT uvec4 check;  // (allowed, the edge is new, the change of volume)

void run(uint index) {
    uvec2 move = fetch(moves, index).xy;
    uvec4 face = fetch(faces, move.x >> 2);
    Corner made = seen_from(move.x, face);
    uint to = move.y, a = made.next, b = made.previous, from = face.x ^ face.y ^ face.z ^ a ^ b;

    // The link condition: `to` may have an edge to b already only in the face that vanishes.
    Fan fan = fan_of(to);
    bool is_old = false, is_there = false, is_doubled = false;
    for (int i = 0; i < fan.size; i++) {
        Corner other = corner_of(fan, i);
        bool same = other.piece == made.piece;
        is_old = is_old || (same && other.next == from && other.previous == b);
        is_there = is_there || (same && (other.next == b || other.previous == b));
        is_doubled = is_doubled || (same && other.next == b && other.previous == a);
    }
    bool allowed = fan.size <= MAX_TARGET_FAN && is_old == is_there && !is_doubled;

    vec3 start = position_of(from), at_a = position_of(a), at_b = position_of(b);
    vec3 end = position_of(to), area = cross(at_a - start, at_b - start);
#if TRACED
    if (allowed && !is_old) {
        Fan around = fan_of(from);
        bool is_border = true;
        vec3 normal = cross(at_a - end, at_b - end);
        for (int i = 0; i < around.size; i++) {
            Corner other = corner_of(around, i);
            vec3 beyond = cross(at_b - end, position_of(other.previous) - end);
            if (other.piece == made.piece && other.next == b) {
                is_border = false, normal = unit_or_zero(normal) + unit_or_zero(beyond);
            }
        }
        allowed = is_border ? border_keeps_near(to, b) : section_keeps_near(to, b, made.piece, normal);
    }
#endif
    check = uvec4(allowed, !is_old, floatBitsToUint(dot(area, end - start) / 6.0), 0u);
}
