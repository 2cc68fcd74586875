// Evaluates a field into the volume, one texel of four samples per invocation.
//
// The scene's code is appended, so names here are prefixed to avoid clashes.
//
// Defines: MC_HAS_LOOPS and MC_BY_SLOT (one sample per invocation) are 0 or 1. MC_LISTED, if
// defined, limits the pass to the texels of the listed nodes. MC_SOURCES is defined if the field's
// parameters include meshes or volumes, and its grid may then be oblique or uneven.

#include "gl/pass.glsl"
#include "sources/cut_short.glsl"
#include "samples/listed_texels.glsl"
#ifdef MC_SOURCES
#include "fields/sources.glsl"
#endif

uniform vec3 mc_low, mc_high, mc_step, mc_last;
uniform ivec3 mc_start;  // the texture's offset in the grid
uniform float mc_side;   // the node size when evaluating node centres, else 1
uniform float time;

#if MC_BY_SLOT
VOLUME(rgba32ui) mc_earlier;
uniform int mc_slot;
#endif

float field(vec3 p);

// Spaces samples as numpy.linspace does, but from the middle, so that symmetry and zero are exact.
uint mc_sample(ivec3 texel, int slot) {
    vec3 index = vec3(mc_start.zyx + ivec3(texel.zy, 4 * texel.x + slot));  // x is the last axis
    index = index * mc_side + 0.5 * (mc_side - 1.0);
#ifdef MC_SOURCES
    vec3 p = mc_point_of_sample(min(index, mc_last));
#else
    precise vec3 p = 0.5 * (mc_low + mc_high) + (index - 0.5 * mc_last) * mc_step;
    p = mix(p, mc_low, equal(index, vec3(0.0)));
    p = mix(p, mc_high, greaterThanEqual(index, mc_last));
#endif
    return floatBitsToUint(field(p));
}

uvec4 mc_evaluate(ivec3 at) {
    uvec4 texel;
    int rounds = min(mc_slab_size.x + 2, 3);  // always 3, but not a compile-time constant
#if MC_BY_SLOT
    texel = mc_slot > 0 ? fetch_texel(mc_earlier, at) : uvec4(0u);
    texel[mc_slot] = mc_sample(at, mc_slot);
#else
    texel = uvec4(mc_sample(at, 0), mc_sample(at, 1), mc_sample(at, 2), mc_sample(at, 3));
#endif
#if MC_HAS_LOOPS
    while (rounds > 0) rounds--;  // a driver that has cut the scene's loops short cuts this one too
    if (rounds > 0) texel = uvec4(MC_CUT_SHORT);
#endif
    return texel;
}

#ifdef MC_LISTED

OUTPUT uvec4 mc_placed[2];

void run(uint index) {
    ivec3 at = mc_listed_texel(index);
    mc_placed = uvec4[](uvec4(at, 0), mc_evaluate(at));
}

#else

OUTPUT uvec4 mc_samples;

void run(ivec3 at) {
    mc_samples = mc_evaluate(at);
}

#endif
