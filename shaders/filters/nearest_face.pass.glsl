// Finds the face nearest to a removed vertex, among those that a collapse would make.

#include "gl/pass.glsl"
#include "filters/fans.glsl"

ARRAY(rgba32ui) queries;  // the vertex, its piece, and the collapse's source and target

OUTPUT uvec2 nearest;  // the face, and the distance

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
