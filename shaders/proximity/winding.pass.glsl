#include "gl/pass.glsl"
#include "proximity/winding.glsl"

ARRAY(rgba32ui) points;
uniform uvec3 tree;

OUTPUT uint winding;

void run(uint index) {
    winding = uint(winding_number(tree, uintBitsToFloat(fetch(points, index).xyz)));
}
