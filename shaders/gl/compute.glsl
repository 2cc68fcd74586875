// The main() of a pass that runs as a compute shader.
//
// Defines: MC_GROUP_SIZE. MC_DESTINATIONS has an MC_TO_ macro for each output, and MC_STORES a
// call. `element` is the output, or its element i if it is an array of `count`. MC_COUNT_TIMES
// and MC_COUNT_PER come from a Counted extent, as constants because dividing by a uniform is slow.
// MC_INLINE makes this a vertex shader that stores its outputs in the same way.

#ifdef MC_INLINE
#define MC_INVOCATION uint(gl_VertexID)
#else
#define MC_INVOCATION gl_GlobalInvocationID.x
layout(local_size_x = MC_GROUP_SIZE) in;
#endif

uint mc_in_slab;
bool mc_spare;

uvec4 mc_texel(uint value) { return uvec4(value); }
uvec4 mc_texel(uvec2 value) { return value.xyxy; }
uvec4 mc_texel(uvec4 value) { return value; }

#define MC_FOR_EACH(name, count, store) \
    void mc_store_##name() { for (uint i = 0u; i < uint(count); i++) store; }

#define MC_TO_ARRAY(name, type, count, element) \
    writeonly uniform uimage2D mc_to_##name; \
    uniform uint mc_first_##name; \
    MC_FOR_EACH(name, count, imageStore( \
        mc_to_##name, \
        array_texel(mc_first_##name + uint(count) * (mc_slab_first + mc_in_slab) + i), \
        mc_texel(element)))

#define MC_TO_VOLUME(name, type, count, element) \
    writeonly uniform uimage3D mc_to_##name; \
    MC_FOR_EACH(name, 1, imageStore(mc_to_##name, mc_place(mc_in_slab), element))

#define MC_TO_BUFFER(name, type, count, element) \
    layout(std430) writeonly buffer mc_to_##name { type mc_slab_of_##name[]; }; \
    MC_FOR_EACH(name, count, mc_slab_of_##name[uint(count) * mc_in_slab + i] = element)

#define MC_TO_SCATTER(name, type, count, element) \
    writeonly uniform uimage2D mc_to_##name; \
    MC_FOR_EACH(name, count, \
        if (element.x != NOWHERE) imageStore(mc_to_##name, array_texel(element.x), element.yzww))

#define MC_TO_TEXELS(name, type, count, element) \
    writeonly uniform uimage3D mc_to_##name; \
    MC_FOR_EACH(name, 1, imageStore(mc_to_##name, ivec3(name[0].xyz), name[1]))

#define MC_TO_TALLY(name, type, count, element) \
    layout(std430) buffer mc_to_##name { uint mc_bins_of_##name[]; }; \
    MC_FOR_EACH(name, count, \
        if (element != NOWHERE && !mc_spare) atomicAdd(mc_bins_of_##name[element], 1u))

MC_DESTINATIONS

#ifdef MC_COUNT_PER
ARRAY(rg32ui) mc_counter;
#endif

#ifdef MC_RUN_AXIS
writeonly uniform uimage3D mc_to_mc_texels;

void mc_put(ivec3 at, uvec4 texel) {
    imageStore(mc_to_mc_texels, at, texel);
}
#endif

void main() {
    // Spare invocations repeat the last one. Skipping them by an `if` would make a software
    // renderer fetch every uniform once for each lane.
    uint last = uint(mc_slab_size.x * mc_slab_size.y * mc_slab_size.z - 1);
#ifdef MC_COUNT_PER
    last = min(last, (fetch(mc_counter, 0u).x * uint(MC_COUNT_TIMES) - 1u) / uint(MC_COUNT_PER) - mc_slab_first);
#endif
    mc_in_slab = min(MC_INVOCATION, last);
    mc_spare = MC_INVOCATION > last;
#ifdef MC_RUN_AXIS
    if (mc_spare) return;  // a run is long, and may add to what was there
#endif
    run(MC_ARGUMENT(mc_in_slab));
    MC_STORES
}
