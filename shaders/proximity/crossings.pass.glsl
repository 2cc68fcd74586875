// Finds the next face that one face crosses, by walking a tree of bounding boxes.
//
// The tree is a heap: node 1 is its root, node n has the children 2n and 2n + 1, and the last
// `face_count` nodes are the faces. So a node's number is all the state of a walk, and the host can
// resume one.

#include "gl/pass.glsl"
#include "proximity/face_pairs.glsl"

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
const int BATCH = 32;

uint after(uint node) {
    uint next = (node + 1u) >> findLSB(node + 1u);
    return next == 1u ? DONE : next;
}

bool overlap(uvec4 a, uvec4 b) {
    bvec3 below = lessThan(a.xyz >> 16, ~b.xyz & 0xffffu), above = lessThan(b.xyz >> 16, ~a.xyz & 0xffffu);
    return !any(below) && !any(above);
}

void run(uint index) {
    Face own = face_of(fetch(own_faces, index));
    mat3 outward = outward_of(own);
    uvec4 box = fetch(own_boxes, index);
    uint node = fetch(first_nodes, index).x, first_leaf = face_count, crossed = NOWHERE;

    // Each of three tests thins a list for the next and dearer one, so that invocations stay in step.
    for (int batch = 0; batch < MAX_BATCHES && node != DONE && crossed == NOWHERE; batch++) {
        uint listed[BATCH];
        int near = 0, unsure = 0;
        for (int step = 0; step < MAX_STEPS && node != DONE && near < BATCH; step++) {
            uvec4 other = fetch(boxes, node);
            bool is_near = overlap(box, other) && other.w > box.w, is_leaf = node >= first_leaf;
            listed[near] = node - first_leaf;
            near += int(is_near && is_leaf);
            node = is_near && !is_leaf ? 2u * node : after(node);
        }
        for (int i = 0; i < near; i++) {
            uint face = listed[i];
            listed[unsure] = face;
            unsure += int(!is_beyond_a_side(own, outward, face_of(fetch(faces, face))));
        }
        for (int i = 0; i < unsure && crossed == NOWHERE; i++) {
            uint face = listed[i];
            if (!are_apart(own, face_of(fetch(faces, face)))) crossed = face, node = after(first_leaf + face);
        }
    }
    found = uvec2(crossed, node);
}
