#include "gl/pass.glsl"

ARRAY(rgba32ui) array;

OUTPUT uvec4 texel;

void run(uint index) {
    texel = fetch(array, index);
}
