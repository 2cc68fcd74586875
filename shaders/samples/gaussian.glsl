// A recursive Gaussian, as a step for parallel/scan.pass.glsl: the forward and backward scans add
// up to it. The state is two moving averages with complex rates. See samples/blur.py.

uniform vec4 poles, weights;  // two complex numbers each

vec4 rates, shares;  // copies, since llvmpipe reads uniforms slowly in a loop

vec4 begin(float first) {
    rates = poles, shares = weights;
    return vec4(first, 0.0, first, 0.0);
}

float advance(float value, inout vec4 state) {
    // Filtering the difference keeps a constant signal exact. A sample that is not finite is
    // unchanged, and acts as a border.
    precise vec4 gap = state - vec4(value, 0.0, value, 0.0);
    gap = mix(gap, vec4(0.0), bvec4((floatBitsToUint(gap.x) & 0x7f800000u) == 0x7f800000u));
    gap = rates.xxzz * gap + rates.yyww * vec4(-gap.y, gap.x, -gap.w, gap.z);
    state = gap + vec4(value, 0.0, value, 0.0);
    precise float response = dot(shares, gap);
    return MC_BACKWARDS == 1 ? response : value + response;
}
