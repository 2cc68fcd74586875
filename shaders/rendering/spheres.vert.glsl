// Draws a sphere impostor: one triangle that faces the eye and encloses the outline, in view space.
// With ORTHOGRAPHIC, all rays are parallel and `min_angle` is a length.

#include "gl/array.glsl"

ARRAY(rgba32ui) particles;
uniform mat4 to_view, projection;
uniform vec4 clip_plane;  // positive on the side whose particles are left out
uniform float growth;
uniform float min_angle;  // the least angular radius, so that no ball falls between pixels

flat out vec4 ball;
out vec3 offset;  // from the ball's centre, in radii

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
