// Sends each scattered point to its slice of the volume, which a vertex shader cannot do.

layout(points) in;
layout(points, max_vertices = 1) out;

flat in uvec4 entry_value[];
flat in int slice[];
flat out uvec4 value;

void main() {
    value = entry_value[0];
    gl_Position = gl_in[0].gl_Position;
    gl_PointSize = 1.0;
    gl_Layer = slice[0];
    EmitVertex();
}
