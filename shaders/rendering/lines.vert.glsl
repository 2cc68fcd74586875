// Draws lines. Each instance is shifted by a texel, so supersampled lines stay one pixel wide.

uniform mat4 to_clip;
uniform vec2 texel;  // a texel's size in clip space

in vec3 position, vertex_color;
out vec3 line_color;

void main() {
    line_color = vertex_color;
    gl_Position = to_clip * vec4(position, 1.0);
    gl_Position.xy += texel * vec2(gl_InstanceID & 1, gl_InstanceID >> 1) * gl_Position.w;
}
