// Second half: a point that is not selected is discarded, and transform feedback packs the rest.

layout(points) in;
layout(points, max_vertices = 1) out;

flat in uvec2 element[];
out uvec2 row;
uniform uint width;

void main() {
    if (element[0].y != 0u) {
        row = uvec2(element[0].x / width, element[0].x % width);
        EmitVertex();
    }
}
