// Finds the next face that one face crosses, by walking a tree of bounding boxes.
//
// The tree is a heap: node 1 is its root, node n has the children 2n and 2n + 1, and the last
// `face_count` nodes are the faces. So a node's number is all the state of a walk, and the host can
// resume one. Defines: SPLIT is 1 if each position is the sum of two floats.

#include "gl/pass.glsl"
#include "filters/triangle_pairs.glsl"

ARRAY(rgba32ui) vertices;  // a position, and 1 if the vertex is on a wall that meshes share
#if SPLIT
ARRAY(rgba32ui) remainders;
#endif
ARRAY(rgba32ui) faces;  // three vertices and a mesh

// For each axis, a box has its high end and the complement of its low end, in 16 bits each. Its w
// is the greatest number among its faces, which lets only the earlier face of a pair find the other.
ARRAY(rgba32ui) boxes;

ARRAY(rgba32ui) own_faces;
ARRAY(rgba32ui) own_boxes;
ARRAY(r32ui) first_nodes;

uniform uint face_count;

OUTPUT uvec2 found;  // a face or NOWHERE, and the node to resume at or DONE

const uint DONE = 0u;
const int MAX_STEPS = 1000, MAX_BATCHES = 16;  // within llvmpipe's limit on loops
const int BATCH = 24;

uint after(uint node) {
    uint next = (node + 1u) >> findLSB(node + 1u);
    return next == 1u ? DONE : next;
}

bool overlap(uvec4 a, uvec4 b) {
    bvec3 below = lessThan(a.xyz >> 16, ~b.xyz & 0xffffu), above = lessThan(b.xyz >> 16, ~a.xyz & 0xffffu);
    return !any(below) && !any(above);
}

struct Triangle {
    uvec4 face;
    mat3 corners, remainders;
    bool touches_wall;
};

Triangle triangle_of(uvec4 face) {
    Triangle triangle = Triangle(face, mat3(0.0), mat3(0.0), false);
    for (int i = 0; i < 3; i++) {
        uvec4 vertex = fetch(vertices, face[i]);
        triangle.corners[i] = uintBitsToFloat(vertex.xyz);
        triangle.touches_wall = triangle.touches_wall || vertex.w != 0u;
#if SPLIT
        triangle.remainders[i] = uintBitsToFloat(fetch(remainders, face[i]).xyz);
#endif
    }
    return triangle;
}

bvec3 is_among(uvec3 own, uvec3 others) {
    return bvec3(uvec3(equal(own, others)) | uvec3(equal(own, others.yzx)) | uvec3(equal(own, others.zxy)));
}

// Turns a triangle's corners round so that the odd one out comes first: the only one that is
// shared, or the only one that is not.
mat3 turned(mat3 corners, bvec3 is_shared) {
    mat3 once = mat3(corners[1], corners[2], corners[0]), twice = mat3(corners[2], corners[0], corners[1]);
    return is_shared.y == is_shared.z ? corners : is_shared.x == is_shared.z ? once : twice;
}

mat3 relative(mat3 corners, vec3 origin) {
    precise mat3 differences = corners - mat3(origin, origin, origin);
    return differences;
}

bool are_apart(Triangle one, Triangle other) {
    bvec3 in_other = is_among(one.face.xyz, other.face.xyz), in_one = is_among(other.face.xyz, one.face.xyz);
    int shared_count = int(in_other.x) + int(in_other.y) + int(in_other.z);
    bool shares_edge = shared_count == 2;

    // Measure from a shared vertex, if there is one.
    mat3 a = turned(one.corners, in_other), b = turned(other.corners, in_one);
    vec3 origin = shares_edge ? a[1] : a[0];
    a = relative(a, origin), b = relative(b, origin);
#if SPLIT
    mat3 rest_a = turned(one.remainders, in_other), rest_b = turned(other.remainders, in_one);
    origin = shares_edge ? rest_a[1] : rest_a[0];
    a += relative(rest_a, origin), b += relative(rest_b, origin);
#endif
    vec3 reach = max(max(abs(a[1]), abs(a[2])), max(abs(b[0]), max(abs(b[1]), abs(b[2]))));
    float scale = 1.0 / max(-least(-reach), 1e-30);
    a *= scale, b *= scale;

    vec3 a1 = direction(shares_edge ? a[0] : a[1]), a2 = direction(a[2]);
    vec3 b1 = direction(shares_edge ? b[0] : b[1]), b2 = direction(b[2]);
    bool apart = shares_edge ? hinge_is_open(a2, a1, b1) : shared_count == 1 && wedges_are_apart(a1, a2, b1, b2);
    // The two sides of a wall coincide, though they may split it into other triangles.
    apart = apart || (one.face.w != other.face.w && one.touches_wall && other.touches_wall);
    return apart || (shared_count == 0 && triangles_are_apart(a, b));
}

void run(uint index) {
    Triangle own = triangle_of(fetch(own_faces, index));
    uvec4 box = fetch(own_boxes, index);
    uint node = fetch(first_nodes, index).x, first_leaf = face_count, crossed = NOWHERE;

    // The boxes are tested first and the triangles afterwards, so that invocations stay in step.
    for (int batch = 0; batch < MAX_BATCHES && node != DONE && crossed == NOWHERE; batch++) {
        uint leaves[BATCH];
        int count = 0;
        for (int step = 0; step < MAX_STEPS && node != DONE && count < BATCH; step++) {
            uvec4 other = fetch(boxes, node);
            bool is_near = overlap(box, other) && other.w > box.w, is_leaf = node >= first_leaf;
            leaves[count] = node;
            count += int(is_near && is_leaf);
            node = is_near && !is_leaf ? 2u * node : after(node);
        }
        for (int i = 0; i < count && crossed == NOWHERE; i++) {
            uint leaf = leaves[i], face = leaf - first_leaf;
            if (!are_apart(own, triangle_of(fetch(faces, face)))) crossed = face, node = after(leaf);
        }
    }
    found = uvec2(crossed, node);
}
