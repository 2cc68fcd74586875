// Gives samples the value at their node's centre.
//
// Defines: MC_LISTED, if given, keeps to the nodes that are listed.

#include "gl/pass.glsl"
#include "sources/listed_texels.glsl"

VOLUME(rgba32ui) centres;
uniform int first_centre;

uvec4 inherited(ivec3 texel) {
    int x = first_centre + texel.x;
    uvec4 four = fetch_texel(centres, ivec3(x >> 2, texel.yz + mc_node_phase.yz >> 2));
    uvec2 pair = (x & 2) == 0 ? four.xy : four.zw;
    return uvec4((x & 1) == 0 ? pair.x : pair.y);
}

#ifdef MC_LISTED

OUTPUT uvec4 placed[2];

void run(uint index) {
    ivec3 at = mc_listed_texel(index);
    placed = uvec4[](uvec4(at, 0), inherited(at));
}

#else

OUTPUT uvec4 texel;

void run(ivec3 at) {
    texel = inherited(at);
}

#endif
