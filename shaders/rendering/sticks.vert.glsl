// Draws half of each bond as an open prism, from an atom's centre to the bond's middle.
// An instance is a strip of triangles around the prism.

#include "gl/array.glsl"

ARRAY(rgba32ui) ends;  // two rows for each instance: this atom with the stick's radius, and the other
uniform mat4 to_view, projection;
uniform vec4 clip_plane;  // a stick is left out with either of its atoms
uniform int sides;

out vec3 view_normal;

void main() {
    vec4 given = uintBitsToFloat(fetch(ends, 2u * uint(gl_InstanceID)));
    vec4 own = to_view * vec4(given.xyz, 1.0);
    vec4 other = to_view * vec4(uintBitsToFloat(fetch(ends, 2u * uint(gl_InstanceID) + 1u)).xyz, 1.0);

    // Both halves of a bond get the same ring of points, so that no crack opens between them.
    vec3 along = normalize(other.xyz - own.xyz);
    vec3 first = normalize(cross(along, abs(along.x) < 0.6 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0)));
    float angle = radians(360.0) * float((gl_VertexID >> 1) % sides) / float(sides);
    view_normal = cos(angle) * first + sin(angle) * cross(along, first);
    vec3 position = mix(own.xyz, other.xyz, (gl_VertexID & 1) == 0 ? 0.5 : 0.0) + given.w * view_normal;

    bool is_shown = max(dot(clip_plane, own), dot(clip_plane, other)) <= 0.0;
    gl_Position = is_shown ? projection * vec4(position, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
