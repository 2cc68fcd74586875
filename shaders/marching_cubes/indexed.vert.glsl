// The indexed mode draws a stored mesh from vertex buffers.
//
// Defines: PAINTED passes on each vertex's colour and opacity, unless SCENE_COLORS gives those.

#include "gl/array.glsl"  // for the sources that a scene's `color` may read
#include "marching_cubes/project.glsl"

in vec3 mc_position, mc_normal;  // prefixed, as a caller's uniforms may have any name

#if defined(PAINTED) && !defined(SCENE_COLORS)
in vec4 own_paint;
out vec4 vertex_paint;
#endif

void main() {
    project(mc_position, mc_normal);
#if defined(PAINTED) && !defined(SCENE_COLORS)
    vertex_paint = own_paint;
#endif
}
