// Evaluates a scene's colour at each point of a list. The scene's code is appended.

#include "gl/pass.glsl"
#include "fields/color.glsl"

ARRAY(rgba32ui) mc_points;

OUTPUT uint mc_channels[3];

void run(uint index) {
    uvec3 bits = floatBitsToUint(mc_color(uintBitsToFloat(fetch(mc_points, index).xyz)));
    mc_channels = uint[](bits.r, bits.g, bits.b);
}
