// Makes the queries that later ones start from. See distance.glsl.

#include "gl/pass.glsl"
#include "proximity/distance.glsl"

ARRAY(rgba32ui) points;
uniform uvec3 exposed, whole;

OUTPUT uvec4 guide;

void run(uint index) {
    vec3 point = uintBitsToFloat(fetch(points, index).xyz);
    Query found = query_near(exposed, whole, point, Query(point, 0.0, 0u));
    guide = uvec4(floatBitsToUint(found.distance), found.leaf, 0u, 0u);
}
