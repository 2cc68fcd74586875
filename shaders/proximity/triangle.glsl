// Squared distances from a point to a segment and to a triangle.

// A user's code may follow, and may use these names for itself.
#define squared mc_squared
#define share_along mc_share_along
#define weights_within mc_weights_within
#define from_segment mc_from_segment
#define from_face mc_from_face

float squared(vec3 vector) {
    return dot(vector, vector);
}

// Returns how far along the segment (origin, end) the place nearest to a point is, from 0 to 1.
float share_along(vec3 point, vec3 end) {
    return clamp(dot(point, end) / max(squared(end), 1e-30), 0.0, 1.0);
}

// Returns the weights of a and b at a point's projection, moved into the face (origin, a, b).
vec2 weights_within(vec3 point, vec3 a, vec3 b) {
    vec3 normal = cross(a, b);
    vec2 weights = vec2(dot(normal, cross(point, b)), dot(normal, cross(a, point)));
    weights = clamp(weights / max(squared(normal), 1e-30), 0.0, 1.0);
    return weights / max(weights.x + weights.y, 1.0);
}

// Returns a point's squared distance from the segment (origin, end).
float from_segment(vec3 point, vec3 end) {
    return squared(point - end * share_along(point, end));
}

// Returns a point's squared distance from the face (origin, a, b). It is measured to a point on the
// face, so that rounding in a sliver cannot make it too small.
float from_face(vec3 point, vec3 a, vec3 b) {
    vec2 weights = weights_within(point, a, b);
    float from_rim = min(
        min(from_segment(point, a), from_segment(point, b)), from_segment(point - a, b - a)
    );
    return min(from_rim, squared(point - weights.x * a - weights.y * b));
}
