// Tests whether the original surface stays near a new edge.
//
// Both ends of the edge are original vertices. If a path on the original joins them and stays near
// the edge, then every point of the edge is as near to the original. So an edge cannot bridge a
// notch or a hole, which testing only the original's vertices would miss.

ARRAY(rgba32ui) original_faces;
ARRAY(r32ui) original_fan_starts;
ARRAY(r32ui) original_corners;
ARRAY(rg32ui) kinds;  // see survey.pass.glsl

uniform float max_distance;

const int MAX_STEPS = 2000;

Fan original_fan(uint vertex) {
    uint start = fetch(original_fan_starts, vertex).x;
    return fan_between(start, fetch(original_fan_starts, vertex + 1u).x);
}

Corner original_corner(Fan fan, int number) {
    uint corner = fetch(original_corners, fan.start + uint(number)).x;
    return seen_from(corner, fetch(original_faces, corner >> 2));
}

// Follows the original's border backwards.
bool border_keeps_near(uint first, uint last) {
    vec3 origin = position_of(first), edge = position_of(last) - origin;
    float limit = max_distance * max_distance;
    uint at = first;
    for (int step = 0; step < MAX_STEPS && at != last; step++) {
        at = fetch(kinds, at).y;
        if (at == NOWHERE || from_segment(position_of(at) - origin, edge) > limit) return false;
    }
    return at == last;
}

vec3 crossing(vec3 right, vec3 left, vec3 across) {
    float depth = -dot(right, across);
    return mix(right, left, clamp(depth / max(depth + dot(left, across), 1e-30), 0.0, 1.0));
}

// Follows the original's section by the plane that holds the edge and the normal.
bool section_keeps_near(uint first, uint last, uint piece, vec3 normal) {
    vec3 origin = position_of(first), edge = position_of(last) - origin;
    vec3 across = unit_or_zero(cross(normal, edge));
    float limit = max_distance * max_distance, nearest = 3e38;
    if (squared(edge) <= 4.0 * limit) return true;

    // The path starts through a face whose far side runs from the plane's right to its left.
    uint right = NOWHERE, left = NOWHERE;
    vec3 at_right = vec3(0.0), at_left = vec3(0.0);
    Fan fan = original_fan(first);
    for (int i = 0; i < fan.size; i++) {
        Corner corner = original_corner(fan, i);
        vec3 a = position_of(corner.next) - origin, b = position_of(corner.previous) - origin;
        float off = -dot(unit_or_zero(crossing(a, b, across)), edge);
        bool crosses = dot(a, across) <= 0.0 && dot(b, across) > 0.0;
        if (corner.piece == piece && crosses && off < nearest) {
            nearest = off, right = corner.next, left = corner.previous, at_right = a, at_left = b;
        }
    }
    for (int step = 0; step < MAX_STEPS && right != NOWHERE; step++) {
        vec3 point = crossing(at_right, at_left, across);
        if (right == last || left == last) return true;
        if (from_segment(point, edge) > limit) return false;
        if (squared(point - edge) <= limit) return true;
        uint beyond = NOWHERE;
        fan = original_fan(left);
        for (int i = 0; i < fan.size && beyond == NOWHERE; i++) {
            Corner corner = original_corner(fan, i);
            if (corner.piece == piece && corner.next == right) beyond = corner.previous;
        }
        if (beyond == NOWHERE) return false;
        vec3 at_beyond = position_of(beyond) - origin;
        if (dot(at_beyond, across) > 0.0) left = beyond, at_left = at_beyond;
        else right = beyond, at_right = at_beyond;
    }
    return false;
}
