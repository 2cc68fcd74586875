// Coloured line segments: the box, the axes and markers.

uniform mat4 to_clip;

in vec3 position, paint;
out vec3 line_colour;

void main() {
    line_colour = paint;
    gl_Position = to_clip * vec4(position, 1.0);
}
