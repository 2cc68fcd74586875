// Finds the face that is nearest to each point, and the weights of its corners at the nearest place.

#include "gl/pass.glsl"
#include "proximity/distance.glsl"

ARRAY(rgba32ui) points;
uniform uvec3 tree;

OUTPUT uvec4 found;  // the face's number, and the three weights

// Returns the weights of the nearest place on a face, and in w its squared distance.
vec4 nearest_place(vec3 point, mat3 corners) {
    vec3 from = point - corners[0], a = corners[1] - corners[0], b = corners[2] - corners[0];
    float across = share_along(from - a, b - a);
    vec2 places[4] = vec2[](
        weights_within(from, a, b), vec2(share_along(from, a), 0.0), vec2(0.0, share_along(from, b)),
        vec2(1.0 - across, across)
    );
    vec4 best = vec4(1.0, 0.0, 0.0, 1e36);
    for (int i = 0; i < 4; i++) {
        float square = squared(from - places[i].x * a - places[i].y * b);
        if (square < best.w) best = vec4(1.0 - places[i].x - places[i].y, places[i], square);
    }
    return best;
}

void run(uint index) {
    vec3 point = uintBitsToFloat(fetch(points, index).xyz);
    uint leaf = max(nearest(tree, point, 0u).leaf, tree.y);
    float least = 1e37;
    found = uvec4(0u);
    for (uint number = 0u; number < tree.z; number++) {
        vec4 place = nearest_place(point, triangle_of(tree, leaf, number));
        if (place.w < least) least = place.w, found = uvec4(face_of(tree, leaf, number), floatBitsToUint(place.xyz));
    }
}
