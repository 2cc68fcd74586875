// The indexed mode draws a stored mesh from vertex buffers.
//
// Defines: PAINTED passes on each vertex's colour and opacity.

#include "marching_cubes/project.glsl"

in vec3 mc_position, mc_normal;  // prefixed, as a caller's uniforms may have any name

#ifdef PAINTED
in vec4 own_paint;
out vec4 vertex_paint;
#endif

void main() {
    project(mc_position, mc_normal);
#ifdef PAINTED
    vertex_paint = own_paint;
#endif
}
