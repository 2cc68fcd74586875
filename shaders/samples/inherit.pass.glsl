// Gives every sample the value at its node's centre.

#include "gl/pass.glsl"
#include "samples/nodes.glsl"

OUTPUT uvec4 texel;

void run(ivec3 at) {
    ivec3 node = node_of(ivec3(4 * at.x, at.yz));
    int x = first_centre + node.x;
    uvec4 four = fetch_texel(centres, ivec3(x >> 2, node.yz));
    uvec2 pair = (x & 2) == 0 ? four.xy : four.zw;
    texel = uvec4((x & 1) == 0 ? pair.x : pair.y);
}
