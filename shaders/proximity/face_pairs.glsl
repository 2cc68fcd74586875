// Tests whether two faces of a mesh meet nowhere but in the vertices that they share.
//
// Defines: SPLIT is 1 if each position is the sum of two floats.

#include "proximity/separating_axes.glsl"

ARRAY(rgba32ui) vertices;  // a position, and 1 if the vertex is on a wall that meshes share
#if SPLIT
ARRAY(rgba32ui) remainders;
#endif

struct Face {
    uvec3 vertices;
    uint mesh;
    mat3 corners, remainders;
    bool touches_wall;
};

// Takes three vertices and a mesh.
Face face_of(uvec4 texel) {
    Face face = Face(texel.xyz, texel.w, mat3(0.0), mat3(0.0), false);
    for (int i = 0; i < 3; i++) {
        uvec4 vertex = fetch(vertices, texel[i]);
        face.corners[i] = uintBitsToFloat(vertex.xyz);
        face.touches_wall = face.touches_wall || vertex.w != 0u;
#if SPLIT
        face.remainders[i] = uintBitsToFloat(fetch(remainders, texel[i]).xyz);
#endif
    }
    return face;
}

// Measures a face's corners from a corner of another, so that rounding is relative to their size.
mat3 corners_from(Face face, Face other, int corner) {
    vec3 origin = other.corners[corner];
    precise mat3 corners = face.corners - mat3(origin, origin, origin);
#if SPLIT
    origin = other.remainders[corner];
    corners += face.remainders - mat3(origin, origin, origin);
#endif
    return corners;
}

// Returns the directions, within a face's plane, that lead out across each of its sides.
mat3 outward_of(Face face) {
    mat3 sides, outward;
    for (int i = 0; i < 3; i++) sides[i] = direction(corners_from(face, face, i)[(i + 1) % 3]);
    vec3 normal = cross(sides[0], sides[1]);
    normal = length(normal) > CLEARANCE ? direction(normal) : vec3(0.0);
    for (int i = 0; i < 3; i++) outward[i] = cross(sides[i], normal);
    return outward;
}

// This quick test settles most neighbours: the other face lies beyond one of this face's sides.
bool is_beyond_a_side(Face face, mat3 outward, Face other) {
    bool is_beyond = false;
    for (int side = 0; side < 3; side++) {
        mat3 corners = corners_from(other, face, side);
        bool all_are = true;
        for (int i = 0; i < 3; i++) {
            uint vertex = other.vertices[i];
            bool is_shared = vertex == face.vertices[side] || vertex == face.vertices[(side + 1) % 3];
            all_are = all_are && (is_shared || clears(dot(outward[side], corners[i]), corners[i]));
        }
        is_beyond = is_beyond || all_are;
    }
    return is_beyond;
}

bvec3 are_among(uvec3 own, uvec3 others) {
    return bvec3(uvec3(equal(own, others)) | uvec3(equal(own, others.yzx)) | uvec3(equal(own, others.zxy)));
}

// Turns a face's corners round so that the odd one out comes first: the only one that is shared,
// or the only one that is not.
Face turned(Face face, bvec3 is_shared) {
    for (int turn = 0; turn < 2; turn++) {
        if (is_shared.y != is_shared.z) {
            face.corners = rolled(face.corners), face.remainders = rolled(face.remainders);
            is_shared = is_shared.yzx;
        }
    }
    return face;
}

bool are_apart(Face one, Face other) {
    bvec3 is_shared = are_among(one.vertices, other.vertices);
    int shared_count = int(is_shared.x) + int(is_shared.y) + int(is_shared.z);
    bool is_hinge = shared_count == 2;
    other = turned(other, are_among(other.vertices, one.vertices)), one = turned(one, is_shared);

    // The origin is a shared vertex, if there is one.
    mat3 a = is_hinge ? corners_from(one, one, 1) : corners_from(one, one, 0);
    mat3 b = is_hinge ? corners_from(other, one, 1) : corners_from(other, one, 0);
    vec3 reach = max(max(abs(a[1]), abs(a[2])), max(abs(b[0]), max(abs(b[1]), abs(b[2]))));
    float scale = 1.0 / max(-least(-reach), 1e-30);
    a *= scale, b *= scale;

    vec3 a1 = direction(is_hinge ? a[0] : a[1]), a2 = direction(a[2]);
    vec3 b1 = direction(is_hinge ? b[0] : b[1]), b2 = direction(b[2]);
    // The two sides of a wall coincide, though they may split it into other triangles.
    return (one.mesh != other.mesh && one.touches_wall && other.touches_wall)
        || (is_hinge && hinge_is_open(a2, a1, b1))
        || (shared_count == 1 && wedges_are_apart(a1, a2, b1, b2))
        || (shared_count == 0 && triangles_are_apart(a, b));
}
