// Coloured line segments: the box, the axes and markers.

uniform mat4 to_clip;

in vec3 position, vertex_colour;
out vec3 line_colour;

void main() {
    line_colour = vertex_colour;
    gl_Position = to_clip * vec4(position, 1.0);
}
