// Counts a ray's exits minus entries beyond the clip plane. The sum is 1 if it starts in a solid.

in vec3 view_position;
out float crossing;

uniform vec4 clip_plane;

void main() {
    crossing = gl_FrontFacing ? -1.0 : 1.0;
    if (dot(clip_plane, vec4(view_position, 1.0)) > 0.0) discard;
}
