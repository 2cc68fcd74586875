// The clip plane as a strip of two triangles, in view space.
//
// Defines: LIVE, if given, leaves it out where marching_cubes/border.pass.glsl found the surface open.

#include "gl/array.glsl"
#include "marching_cubes/project.glsl"

uniform mat4 corners;
uniform vec4 clip_plane;

#ifdef LIVE
ARRAY(r32ui) stamped;
uniform uint stamp;
#endif

void main() {
    project(corners[gl_VertexID].xyz, clip_plane.xyz);
#ifdef LIVE
    if (fetch(stamped, 0u).x == stamp) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
#endif
}
