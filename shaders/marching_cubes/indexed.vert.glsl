// The indexed mode: a finished mesh, drawn in the ordinary way.
//
// Defines: PAINTED, if given, passes on each vertex's colour and opacity.

#include "marching_cubes/project.glsl"

in vec3 position, normal;

#ifdef PAINTED
in vec4 own_paint;
out vec4 vertex_paint;
#endif

void main() {
    project(position, normal);
#ifdef PAINTED
    vertex_paint = own_paint;
#endif
}
