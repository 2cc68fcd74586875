// The winding number of closed surfaces about a point: the signed count of the faces above it.
//
// A face is above the point if its outline winds around the point in x and y. That is a sum over
// its edges, and two faces work out a shared edge alike but for the sign. So rounding cannot let a
// ray slip between two faces, or count both.

#include "proximity/tree.glsl"

// A user's code may follow, and may use these names for itself.
#define is_on_ray mc_is_on_ray
#define crossings_of mc_crossings_of
#define winding_number mc_winding_number

bool is_on_ray(Box box, vec3 point) {
    const float ROUNDING = 4e-6;
    vec3 start = turned(point, box.turn), up = turned(vec3(0.0, 0.0, 1.0), box.turn);
    vec3 rates = 1.0 / mix(up, vec3(1e-12), lessThan(abs(up), vec3(1e-12)));
    vec3 to_low = (box.low - ROUNDING - start) * rates, to_high = (box.high + ROUNDING - start) * rates;
    vec3 enters = min(to_low, to_high), leaves = max(to_low, to_high);
    return max(max(enters.x, enters.y), max(enters.z, 0.0)) <= min(min(leaves.x, leaves.y), leaves.z);
}

int crossings_of(mat3 corners, vec3 point) {
    precise mat3 by_axis = transpose(corners - mat3(point, point, point));
    vec3 x = by_axis[0], y = by_axis[1], z = by_axis[2];
    precise vec3 areas = x * y.yzx - y * x.yzx;  // between the point and each edge
    ivec3 rises = ivec3(greaterThan(y.yzx, vec3(0.0))) - ivec3(greaterThan(y, vec3(0.0)));
    ivec3 passes = rises * ivec3(equal(rises, ivec3(sign(areas))));
    return dot(abs(areas), z.zxy) > 0.0 ? passes.x + passes.y + passes.z : 0;
}

int winding_number(uvec3 tree, vec3 point) {
    int sum = 0;
    uint node = 1u;
    while (node != 0u) {
        uint leaf = 0u;  // finding one first keeps neighbouring invocations in step
        while (leaf == 0u && node != 0u) {
            bool is_hit = is_on_ray(box_of(tree, node), point), is_leaf = node >= tree.y;
            uint after = node + 1u >> findLSB(node + 1u);
            leaf = is_hit && is_leaf ? node : 0u;
            node = is_hit && !is_leaf ? 2u * node : after == 1u ? 0u : after;
        }
        for (uint i = 0u; i < tree.z && leaf != 0u; i++) sum += crossings_of(triangle_of(tree, leaf, i), point);
    }
    return sum;
}
