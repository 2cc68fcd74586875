// The main() of a pass that runs as a vertex shader. Transform feedback records its outputs.

#ifdef MC_RUN_AXIS
OUTPUT uvec4 mc_texels[MC_RUN_LENGTH];
int mc_run_start;

void mc_put(ivec3 at, uvec4 texel) {
    mc_texels[at[MC_RUN_AXIS] - mc_run_start] = texel;
}
#endif

void main() {
    uint in_slab = uint(gl_VertexID);
#ifdef MC_RUN_AXIS
    mc_run_start = mc_place(in_slab)[MC_RUN_AXIS] * MC_RUN_LENGTH - mc_run_phase;
#endif
    run(MC_ARGUMENT(in_slab));
}
