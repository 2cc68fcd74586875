// Evaluates a field at MC_OFFSETS offsets from each point of a list. The scene's code is appended.
//
// If MC_SOURCES is defined, the points are measured from the centre of the field's grid.

#include "gl/pass.glsl"
#ifdef MC_SOURCES
#include "fields/sources.glsl"
#else
#define mc_point_from_centre(position) (position)
#endif

ARRAY(rgba32ui) mc_points;
uniform vec3 mc_offsets[MC_OFFSETS];
uniform vec3 mc_step;  // the spacing of the grid's samples
uniform float time;

OUTPUT uint mc_values[MC_OFFSETS];

float field(vec3 p);

void run(uint index) {
    vec3 point = uintBitsToFloat(fetch(mc_points, index).xyz);
    for (int i = 0; i < MC_OFFSETS; i++) {
        mc_values[i] = floatBitsToUint(field(mc_point_from_centre(point + mc_offsets[i])));
    }
}
