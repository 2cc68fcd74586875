// A step for parallel/scan.pass.glsl. Run forwards, and added to itself run backwards, it is a
// Gaussian. The state is two moving averages with complex rates. See samples/blur.py.

uniform vec4 poles, weights;  // two complex numbers each

vec4 rates, shares;  // copies: a software renderer reads a uniform in a loop slowly

vec4 begin(float first) {
    rates = poles, shares = weights;
    return vec4(first, 0.0, first, 0.0);
}

float advance(float value, inout vec4 state) {
    // Working from the gap leaves a constant exactly as it is. What is not finite stays as it is,
    // and is a border to its neighbours.
    precise vec4 gap = state - vec4(value, 0.0, value, 0.0);
    gap = mix(gap, vec4(0.0), bvec4((floatBitsToUint(gap.x) & 0x7f800000u) == 0x7f800000u));
    gap = rates.xxzz * gap + rates.yyww * vec4(-gap.y, gap.x, -gap.w, gap.z);
    state = gap + vec4(value, 0.0, value, 0.0);
    precise float pull = dot(shares, gap);
    return MC_BACKWARDS == 1 ? pull : value + pull;
}
