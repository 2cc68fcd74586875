// Samples a field into the volume, one texel of four samples an invocation.
//
// The scene's own code follows this file, so the names here are prefixed, to leave it free to
// use them.

#define run mc_run
#define unflatten mc_unflatten
#define divide_exactly mc_divide_exactly
#include "gl/pass.glsl"
#include "gl/unflatten.glsl"

layout(rgba32ui) writeonly uniform uimage3D mc_samples;
uniform ivec3 mc_texels;
uniform vec3 mc_low, mc_high, mc_step, mc_last;
uniform float time;

float field(vec3 p);

// As numpy.linspace. Working from the middle keeps a symmetric grid symmetric, with a true zero.
uint mc_sample(ivec3 texel, int slot) {
    vec3 index = vec3(texel.zy, 4 * texel.x + slot);  // the texture's x is the array's last axis
    precise vec3 p = 0.5 * (mc_low + mc_high) + (index - 0.5 * mc_last) * mc_step;
    p = mix(p, mc_low, equal(index, vec3(0.0)));
    p = mix(p, mc_high, greaterThanEqual(index, mc_last));
    return floatBitsToUint(field(p));
}

void run(uint index) {
    ivec3 at = unflatten(index, mc_texels);
    uvec4 texel = uvec4(mc_sample(at, 0), mc_sample(at, 1), mc_sample(at, 2), mc_sample(at, 3));
    imageStore(mc_samples, at, texel);
}

#undef run
#undef unflatten
#undef divide_exactly
