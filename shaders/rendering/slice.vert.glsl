// Draws a slice's polygon as a fan of triangles.

uniform vec4 corners[10];  // in clip space
uniform vec2 places[10];   // in the section's columns and rows

out vec2 place;

void main() {
    gl_Position = corners[gl_VertexID];
    place = places[gl_VertexID];
}
