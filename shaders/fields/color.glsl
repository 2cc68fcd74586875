// A scene's colour at a position. The scene's code is appended, and then own_color.glsl.
//
// If MC_SOURCES is defined, the position is measured from the centre of the field's grid.

#ifdef MC_SOURCES
#include "fields/sources.glsl"
#else
#define mc_point_from_centre(position) (position)
#endif

uniform float time;

vec3 mc_own_color(vec3 mc_at);

// Returns sRGB from 0 to 1. A channel that is NaN is half, so that all drivers agree.
vec3 mc_color(vec3 position) {
    vec3 rgb = mc_own_color(mc_point_from_centre(position));
    bvec3 is_number = lessThanEqual(floatBitsToUint(rgb) & 0x7fffffffu, uvec3(0x7f800000u));
    return mix(vec3(0.5), clamp(rgb, 0.0, 1.0), is_number);
}
