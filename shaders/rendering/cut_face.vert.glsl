// Draws the clip plane as a strip of two triangles, given in clip space.
// With LIVE, it is culled if marching_cubes/border.pass.glsl found the surface open.

#include "gl/array.glsl"

uniform mat4 corners;

#ifdef LIVE
ARRAY(r32ui) stamped;
uniform uint stamp;
#endif

void main() {
    gl_Position = corners[gl_VertexID];
#ifdef LIVE
    if (fetch(stamped, 0u).x == stamp) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
#endif
}
