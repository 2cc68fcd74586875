// Finds the face nearest to a removed vertex, among those that a collapse would make.

#include "gl/pass.glsl"
#include "filters/fans.glsl"

ARRAY(rgba32ui) queries;  // the vertex, its piece, and the collapse's source and target

OUTPUT uvec2 nearest;  // the face, and the distance

// Returns a point's squared distance from the face (origin, a, b). It is measured to a point on the
// face, so that rounding in a sliver cannot make it too small.
float from_face(vec3 point, vec3 a, vec3 b) {
    vec3 normal = cross(a, b);
    vec2 weights = vec2(dot(normal, cross(point, b)), dot(normal, cross(a, point)));
    weights = clamp(weights / max(squared(normal), 1e-30), 0.0, 1.0);
    weights /= max(weights.x + weights.y, 1.0);
    float from_rim = min(
        min(from_segment(point, a), from_segment(point, b)), from_segment(point - a, b - a)
    );
    return min(from_rim, squared(point - weights.x * a - weights.y * b));
}

void run(uint index) {
    uvec4 query = fetch(queries, index);
    uint to = query.w;
    vec3 origin = position_of(to), point = position_of(query.x) - origin;
    Fan fan = fan_of(query.z);
    float least = 3e38;
    uint face = NOWHERE;
    for (int i = 0; i < fan.size; i++) {
        Corner corner = corner_of(fan, i);
        vec3 a = position_of(corner.next) - origin, b = position_of(corner.previous) - origin;
        float square = from_face(point, a, b);
        bool stays = corner.piece == query.y && corner.next != to && corner.previous != to;
        if (stays && square < least) least = square, face = corner.face;
    }
    nearest = uvec2(face, floatBitsToUint(sqrt(least)));
}
