// Reading textures of uints, and long 1D arrays wrapped into the rows of 2D ones.
//
// Samplers work in every stage of every GPU. A software renderer reads images a third faster, since
// they have no filtering, so there READ_THROUGH_IMAGES is 1.

#if READ_THROUGH_IMAGES
#define ARRAY(format) layout(format) readonly uniform uimage2D
#define VOLUME(format) layout(format) readonly uniform uimage3D
#define fetch_texel(texture, at) imageLoad(texture, at)
#else
#define ARRAY(format) uniform usampler2D
#define VOLUME(format) uniform usampler3D
#define fetch_texel(texture, at) texelFetch(texture, at, 0)
#endif

#define fetch(array, index) fetch_texel(array, array_texel(index))

ivec2 array_texel(uint index) {
    return ivec2(index & 16383u, index >> 14);
}
