// Runs a step along the rows of a 3D texture that has four floats a texel, along x. An invocation
// takes one run of one row, or of the four rows that share its texels.
//
// The user's step follows this file, so the names here are prefixed to avoid clashes.
//
// Defines: MC_BACKWARDS, MC_ADDING (to what is in mc_to), MC_HAS_BEGIN and MC_CARRYING (of states
// from one tile to the next) are 0 or 1. MC_ROWS is 1 along x, and else 4.

#include "gl/pass.glsl"

VOLUME(rgba32ui) mc_from;
VOLUME(rgba32ui) mc_to;
uniform ivec3 mc_size;  // the texture's size in texels
uniform int mc_length;  // a row's length in samples
uniform int mc_period;  // texels between restarts of the step, a whole number of runs
uniform int mc_skipped; // texels of the first period that come before the first run
uniform int mc_lead;    // warm-up texels before each period, whose results are not stored

#if MC_CARRYING
ARRAY(rgba32ui) mc_carried;
uniform bool mc_resuming;
OUTPUT uvec4 mc_last_states[MC_ROWS];
OUTPUT uint mc_cut_short;
#endif

float advance(float value, inout vec4 state);
vec4 begin(float first);

const int MC_AXIS = MC_RUN_AXIS;
const int MC_STEP = MC_BACKWARDS == 1 ? -1 : 1;

vec4 mc_states[MC_ROWS];

// `room` is how many of the texel's samples are in the row.
vec4 mc_advance(ivec3 at, int room) {
    vec4 values = uintBitsToFloat(fetch_texel(mc_from, at));
    for (int i = 0; i < 4; i++) {
        int slot = MC_BACKWARDS == 1 ? 3 - i : i;
        if (MC_AXIS != 0 || slot < room) values[slot] = advance(values[slot], mc_states[slot % MC_ROWS]);
    }
    return values;
}

void mc_begin(ivec3 at, int room) {
    vec4 values = uintBitsToFloat(fetch_texel(mc_from, at));
    if (MC_AXIS == 0 && MC_BACKWARDS == 1) values.x = values[min(room, 4) - 1];
    for (int row = 0; row < MC_ROWS; row++) {
#if MC_HAS_BEGIN
        mc_states[row] = begin(values[row]);
#else
        mc_states[row] = vec4(0.0);
#endif
    }
}

void run(ivec3 place) {
    int start = place[MC_AXIS] * mc_run_length, end = mc_size[MC_AXIS] - 1, length = mc_length;
    int low = max(start - mc_run_phase, 0), high = min(start + mc_run_length - 1 - mc_run_phase, end);
    int period = start + mc_skipped;
    period -= period % mc_period + mc_skipped + mc_run_phase;  // the period's first texel

    ivec3 at = place;
    at[MC_AXIS] = MC_BACKWARDS == 1 ? min(period + mc_period - 1 + mc_lead, end) : max(period - mc_lead, 0);
    int lead = MC_BACKWARDS == 1 ? at[MC_AXIS] - high : low - at[MC_AXIS];
    mc_begin(at, length - 4 * at.x);
#if MC_CARRYING
    ivec3 rows = mc_size;
    rows[MC_AXIS] = 1;
    int carried = MC_ROWS * (place.x + rows.x * (place.y + rows.y * place.z));
    for (int row = 0; row < MC_ROWS; row++) {
        if (mc_resuming) mc_states[row] = uintBitsToFloat(fetch(mc_carried, uint(carried + row)));
    }
#endif
    for (; lead > 0; lead--, at[MC_AXIS] += MC_STEP) mc_advance(at, length - 4 * at.x);
    for (int count = high - low + 1; count > 0; count--, at[MC_AXIS] += MC_STEP) {
        vec4 values = mc_advance(at, length - 4 * at.x);
#if MC_ADDING
        values += uintBitsToFloat(fetch_texel(mc_to, at));
#endif
        mc_put(at, floatBitsToUint(values));
    }
#if MC_CARRYING
    for (int row = 0; row < MC_ROWS; row++) mc_last_states[row] = floatBitsToUint(mc_states[row]);
    // llvmpipe silently ends all loops after 65,535 rounds in total, which this loop detects.
    int rounds = min(mc_period + 2, 3);
    while (rounds > 0) rounds--;
    mc_cut_short = uint(rounds > 0);
#endif
}
