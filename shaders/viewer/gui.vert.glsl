// Draws Dear ImGui's triangles, whose y points down.

uniform vec2 display_size;

in vec2 position, uv;
in vec4 vertex_color;
noperspective out vec2 texture_uv;
noperspective out vec4 tint;

void main() {
    texture_uv = uv;
    tint = vertex_color;
    gl_Position = vec4((2.0 * position / display_size - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
