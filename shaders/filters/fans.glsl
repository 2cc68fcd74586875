// Reads a mesh as the fan of faces around each vertex, in no particular order.
//
// Meshes that share a wall share its vertices, so a fan may hold faces of several pieces.

#include "proximity/triangle.glsl"

// The most faces at a collapse's source, where a uint has a bit for each, and at its target.
const int MAX_FAN = 32, MAX_TARGET_FAN = 256;

ARRAY(rgba32ui) vertices;  // a position, then three bytes of original normal and a wall flag
ARRAY(rgba32ui) faces;     // three vertices and a piece
ARRAY(r32ui) fan_starts;
ARRAY(r32ui) corners;      // 4 * face + corner, sorted by vertex

struct Fan {
    uint start;
    int size;
};

// A Corner is a face as seen from one of its vertices.
struct Corner {
    uint next, previous, piece, face;
};

Fan fan_between(uint start, uint end) {
    return Fan(start, int(min(end - start, uint(MAX_TARGET_FAN) + 1u)));
}

Fan fan_of(uint vertex) {
    return fan_between(fetch(fan_starts, vertex).x, fetch(fan_starts, vertex + 1u).x);
}

Corner seen_from(uint corner, uvec4 face) {
    uvec2 others = (corner & 3u) == 0u ? face.yz : (corner & 3u) == 1u ? face.zx : face.xy;
    return Corner(others.x, others.y, face.w, corner >> 2);
}

Corner corner_of(Fan fan, int number) {
    uint corner = fetch(corners, fan.start + uint(number)).x;
    return seen_from(corner, fetch(faces, corner >> 2));
}

vec3 position_in(uvec4 vertex) {
    return uintBitsToFloat(vertex.xyz);
}

vec3 position_of(uint vertex) {
    return position_in(fetch(vertices, vertex));
}

bool is_on_wall(uvec4 vertex) {
    return vertex.w >> 24 != 0u;
}

vec3 unit_or_zero(vec3 vector) {
    return vector * inversesqrt(max(squared(vector), 1e-30));
}
