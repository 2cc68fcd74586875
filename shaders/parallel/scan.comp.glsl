// Runs a step along the rows of a 3D texture that has four floats a texel, along x. An invocation
// takes one run of one row, or of the four rows that share its texels.
//
// The step's own code follows this file, so the names here are prefixed, to leave it free.
//
// Defines: MC_AXIS is 0, 1 or 2. MC_BACKWARDS, MC_ADDING (to what is in mc_to), MC_HAS_BEGIN and
// MC_CARRYING (of states from one dispatch to the next) are 0 or 1.

layout(local_size_x = 64) in;

layout(rgba32ui) readonly uniform uimage3D mc_from;
layout(rgba32ui) uniform uimage3D mc_to;
layout(std430) buffer McStates {
    uint mc_cut_short;
    vec4 mc_carried[];
};

uniform ivec3 mc_size;  // in texels
uniform int mc_length;  // of a row, in samples
uniform int mc_run, mc_phase;  // runs are this many texels long, and the first starts this early
uniform int mc_lead;  // texels before its run where an invocation begins, storing nothing
uniform bool mc_resuming;

float advance(float value, inout vec4 state);
vec4 begin(float first);

const int MC_ROWS = MC_AXIS == 0 ? 1 : 4;
const int MC_STEP = MC_BACKWARDS == 1 ? -1 : 1;

vec4 mc_states[MC_ROWS];

// `room` is how many of the texel's samples are in the row.
vec4 mc_advance(ivec3 at, int room) {
    vec4 values = uintBitsToFloat(imageLoad(mc_from, at));
    for (int i = 0; i < 4; i++) {
        int slot = MC_BACKWARDS == 1 ? 3 - i : i;
        if (MC_AXIS != 0 || slot < room) values[slot] = advance(values[slot], mc_states[slot % MC_ROWS]);
    }
    return values;
}

void mc_begin(ivec3 at, int room) {
    vec4 values = uintBitsToFloat(imageLoad(mc_from, at));
    if (MC_AXIS == 0 && MC_BACKWARDS == 1) values.x = values[min(room, 4) - 1];
    for (int row = 0; row < MC_ROWS; row++) {
#if MC_HAS_BEGIN
        mc_states[row] = begin(values[row]);
#else
        mc_states[row] = vec4(0.0);
#endif
    }
}

void main() {
    ivec3 id = ivec3(gl_GlobalInvocationID);
    ivec3 at = MC_AXIS == 0 ? id.zxy : MC_AXIS == 1 ? id.xzy : id;
    int low = max(id.z * mc_run - mc_phase, 0), end = mc_size[MC_AXIS] - 1;
    int high = min((id.z + 1) * mc_run - mc_phase - 1, end), length = mc_length;
    int lead = min(mc_lead, MC_BACKWARDS == 1 ? end - high : low);
    int count = id.x < mc_size[MC_AXIS == 0 ? 1 : 0] ? high - low + 1 : 0;

    at[MC_AXIS] = MC_BACKWARDS == 1 ? high + lead : low - lead;
    mc_begin(at, length - 4 * at.x);
#if MC_CARRYING
    int carried = MC_ROWS * (id.x + 64 * int(gl_NumWorkGroups.x) * id.y);
    for (int row = 0; row < MC_ROWS && mc_resuming; row++) mc_states[row] = mc_carried[carried + row];
#endif
    for (; lead > 0; lead--, at[MC_AXIS] += MC_STEP) mc_advance(at, length - 4 * at.x);
    for (; count > 0; count--, at[MC_AXIS] += MC_STEP) {
        vec4 values = mc_advance(at, length - 4 * at.x);
        if (MC_ADDING == 1) values += uintBitsToFloat(imageLoad(mc_to, at));
        imageStore(mc_to, at, floatBitsToUint(values));
    }
#if MC_CARRYING
    for (int row = 0; row < MC_ROWS; row++) mc_carried[carried + row] = mc_states[row];
    // llvmpipe silently ends an invocation's loops after 65,535 rounds in all. Then this one too.
    int rounds = min(mc_run, 3);
    while (rounds > 0) rounds--;
    if (rounds > 0) mc_cut_short = 1u;
#endif
}
