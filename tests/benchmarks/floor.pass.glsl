// The least that any mesher must do: read each texel of the volume once, or write each 16 bytes of
// the mesh once.

#include "gl/pass.glsl"
#include "samples/samples.glsl"

uniform ivec3 runs;  // of eight texels, along each axis

OUTPUT uvec4 result;

void run(uint index) {
#if READING
    ivec3 first = unflatten(index, runs) * ivec3(8, 1, 1);
    uvec4 sum = uvec4(0u);
    for (int x = 0; x < 8; x++) sum += fetch_texel(samples, first + ivec3(x, 0, 0));
    result = uvec4(sum == uvec4(1u, 2u, 3u, 4u) ? 0u : NOWHERE);  // so that the reads are not optimised away
#else
    result = uvec4(index);
#endif
}
