// A ball as one triangle, which faces the eye and just holds its outline. All is in view space.
//
// Defines: ORTHOGRAPHIC, if given, makes all rays parallel, and `min_angle` a length.

#include "gl/array.glsl"

ARRAY(rgba32ui) particles;
uniform mat4 to_view, projection;
uniform vec4 clip_plane;  // positive on the side whose particles are left out
uniform float growth;
uniform float min_angle;  // so that no ball falls between the pixels

flat out vec4 ball;
out vec3 offset;  // from its centre, in radii

void main() {
    uint number = uint(gl_VertexID) / 3u, corner = uint(gl_VertexID) - 3u * number;
    vec4 given = uintBitsToFloat(fetch(particles, number));
    vec4 centre = to_view * vec4(given.xyz, 1.0);
    float radius = given.w + growth;
    bool shown = radius > 0.0 && dot(clip_plane, centre) <= 0.0;
#ifdef ORTHOGRAPHIC
    radius = max(radius, min_angle);
    vec3 right = vec3(1.0, 0.0, 0.0), up = vec3(0.0, 1.0, 0.0);
    float widening = 1.0;
#else
    float distance = length(centre.xyz);
    shown = shown && radius < distance;
    radius = max(radius, min_angle * distance);
    vec3 right = normalize(vec3(-centre.z, 0.0, centre.x)), up = cross(right, centre.xyz / distance);
    float widening = distance * inversesqrt(distance * distance - radius * radius);
#endif

    vec2 place = corner == 0u ? vec2(0.0, 2.0) : vec2(corner == 1u ? -1.7321 : 1.7321, -1.0);
    offset = widening * (place.x * right + place.y * up);
    ball = vec4(centre.xyz, radius);
    gl_Position = shown ? projection * vec4(centre.xyz + radius * offset, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
