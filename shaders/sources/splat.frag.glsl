// Outputs a sample's depth in a ball. Blending keeps the greatest.

#include "sources/particles.glsl"

flat in vec4 centre_and_reach;
flat in int slice;
out vec4 depth;

void main() {
    ivec2 at = texture_start.xy + ivec2(gl_FragCoord.xy);
    float reach = centre_and_reach.w, squared = row_distance2(centre_and_reach.xyz, ivec2(at.y, slice));
    depth = vec4(squared < reach * reach ? depth_at(centre_and_reach.xyz, reach, squared, at.x, cell.x) : 0.0);
}
