// Reads the trees of oriented boxes that proximity/tree.py builds. Coordinates are at most 1.
//
// A tree is a uvec3: its first texel in mc_trees, its number of leaves, and the triangles in each.
// Node 1 is its root, and node n has the children 2n and 2n + 1.

// A user's code may follow, and may use these names for itself.
#define Box mc_Box
#define box_of mc_box_of
#define turned mc_turned
#define first_corner_of mc_first_corner_of
#define triangle_of mc_triangle_of
#define face_of mc_face_of

ARRAY(rgba32ui) mc_trees;

struct Box {
    vec4 turn;       // a quaternion of any length, which takes a point into the box's frame
    vec3 low, high;  // in that frame
};

Box box_of(uvec3 tree, uint node) {
    uvec4 low = fetch(mc_trees, tree.x + 2u * node), high = fetch(mc_trees, tree.x + 2u * node + 1u);
    ivec4 shorts = ivec4(low.w << 16, low.w, high.w << 16, high.w) >> 16;
    return Box(vec4(shorts), uintBitsToFloat(low.xyz), uintBitsToFloat(high.xyz));
}

vec3 turned(vec3 vector, vec4 turn) {
    return vector + 2.0 / dot(turn, turn) * cross(turn.xyz, cross(turn.xyz, vector) + turn.w * vector);
}

// Returns the first of the three texels of a leaf's triangle.
uint first_corner_of(uvec3 tree, uint leaf, uint number) {
    return tree.x + 4u * tree.y + 3u * ((leaf - tree.y) * tree.z + number);
}

// Returns the corners of a leaf's triangle, as columns.
mat3 triangle_of(uvec3 tree, uint leaf, uint number) {
    uint first = first_corner_of(tree, leaf, number);
    return mat3(
        uintBitsToFloat(fetch(mc_trees, first).xyz),
        uintBitsToFloat(fetch(mc_trees, first + 1u).xyz),
        uintBitsToFloat(fetch(mc_trees, first + 2u).xyz)
    );
}

// Returns the place of a leaf's triangle among those that the tree was built from.
uint face_of(uvec3 tree, uint leaf, uint number) {
    return fetch(mc_trees, first_corner_of(tree, leaf, number)).w;
}
