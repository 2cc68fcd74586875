// Draws lines that are several texels wide, as a square of instances that are a texel apart.

uniform mat4 to_clip;
uniform vec2 texel;  // a texel's size in clip space
uniform int width;

in vec3 position, vertex_color;
out vec3 line_color;

void main() {
    line_color = vertex_color;
    gl_Position = to_clip * vec4(position, 1.0);
    vec2 shift = vec2(gl_InstanceID % width, gl_InstanceID / width) - 0.5 * float(width - 1);
    gl_Position.xy += texel * shift * gl_Position.w;
}
