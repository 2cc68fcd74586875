// The surface's colour.
//
// Defines, all optional: FLAT, LINES, CLIPPED, COLOURED and BY_NODE.

#include "marching_cubes/lighting.glsl"

noperspective in vec3 view_normal;
in vec3 view_position;
out vec4 colour;

uniform vec4 clip_plane;  // in view space, positive on the side that is cut away
uniform vec3 part_colour;  // sRGB

#ifdef BY_NODE
flat in vec3 node_colour;
#endif

void main() {
#ifdef FLAT
    vec3 normal = normalize(cross(dFdx(view_position), dFdy(view_position)));
#else
    vec3 normal = normalize(gl_FrontFacing ? view_normal : -view_normal);
#endif
#ifdef BY_NODE
    colour = lit(gl_FrontFacing ? node_colour : 0.45 * node_colour, normal);
#elif defined(COLOURED)
    colour = lit((gl_FrontFacing ? 1.0 : 0.45) * part_colour * part_colour, normal);
#else
    colour = lit(gl_FrontFacing ? OUTSIDE : INSIDE, normal);
#endif
#ifdef LINES
    colour = vec4(0.16, 0.12, 0.10, 1.0);
#endif
#ifdef CLIPPED
#ifdef COLOURED  // of a shared wall's two sides, the one that faces the eye shows
    gl_FragDepth = gl_FragCoord.z + float(!gl_FrontFacing) * (1e-6 + fwidth(gl_FragCoord.z));
#endif
    if (dot(clip_plane, vec4(view_position, 1.0)) > 0.0) discard;
#endif
}
