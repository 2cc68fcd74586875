// Declares and reads an array in a caller's shader. See gl/published.py.
//
// Defines: HP_UNIT and HP_AS_BUFFER.

#if HP_AS_BUFFER
#define HP_PUBLISHED uniform usamplerBuffer
#define hp_fetch(array, index) texelFetch(array, int(index))
#else
#if __VERSION__ < 420
#extension GL_ARB_shading_language_420pack : require
#endif
#define HP_PUBLISHED layout(binding = HP_UNIT) uniform usampler2D
#define hp_fetch(array, index) texelFetch(array, ivec2(index & 16383u, index >> 14), 0)
#endif
