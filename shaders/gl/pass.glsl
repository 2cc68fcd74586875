// A pass is a function from an index to its outputs. It includes this file, declares each output as
//
//     OUTPUT type name;   or   OUTPUT type name[length];
//
// and sets them in run(uint index), or in run(ivec3 place) if its extent is a box. run() may be
// called twice for one index. main() is in compute.glsl or feedback.glsl, whichever is appended.
//
// A type is uint, uvec2, uvec4 or, for a buffer, vec4. The limit is 4 outputs and 60 numbers.
// An output that is given no destination is optimised away.

// A user's code may follow, and may use these names for itself.
#define run mc_run
#define array_texel mc_array_texel
#define divide_exactly mc_divide_exactly
#define unflatten mc_unflatten

#include "gl/array.glsl"
#include "gl/unflatten.glsl"

#define NOWHERE 0xffffffffu  // the index that a scatter or a tally ignores

uniform uint mc_slab_first;
uniform ivec3 mc_slab_corner, mc_slab_size;

ivec3 mc_place(uint in_slab) {
    return mc_slab_corner + unflatten(in_slab, mc_slab_size);
}

#if MC_BY_PLACE
#define MC_ARGUMENT(in_slab) mc_place(in_slab)
#else
#define MC_ARGUMENT(in_slab) mc_slab_first + in_slab
#endif

#ifdef MC_RUN_AXIS  // mc_texels is a run of a volume's texels; see Runs in passes/definition.py
uniform int mc_run_length, mc_run_phase;
void mc_put(ivec3 at, uvec4 texel);
#endif
