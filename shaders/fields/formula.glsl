// These replace the GLSL functions that differ from Python's or have undefined cases.
// Where Python raises or gives a complex number they give NaN, which is never inside.

float not_a_number() {
    return uintBitsToFloat(0x7fc00000u);
}

// Propagates NaN, which many devices' min, max and clamp drop.
float unless_nan(float given, float result) {
    return (floatBitsToUint(given) & 0x7fffffffu) > 0x7f800000u ? not_a_number() : result;
}

float real_min(float a, float b) { return unless_nan(a, unless_nan(b, min(a, b))); }
float real_max(float a, float b) { return unless_nan(a, unless_nan(b, max(a, b))); }
float real_sqrt(float x) { return x < 0.0 ? not_a_number() : sqrt(x); }
float real_exp(float x) { return unless_nan(x, exp(x)); }
float real_sinh(float x) { return unless_nan(x, sinh(x)); }
float real_cosh(float x) { return unless_nan(x, cosh(x)); }
float real_tanh(float x) { return unless_nan(x, tanh(clamp(x, -15.0, 15.0))); }
float real_atan(float x) { return unless_nan(x, atan(x)); }

float real_log(float x) {
    float at_zero = uintBitsToFloat(0xff800000u);
    return unless_nan(x, x < 0.0 ? not_a_number() : x == 0.0 ? at_zero : log(x));
}

float real_atan2(float y, float x) {
    float on_axis = x < 0.0 ? radians(180.0) : 0.0;
    return unless_nan(x, unless_nan(y, y == 0.0 ? on_axis : atan(y, x)));
}

// Some devices' asin and acos are good to only three digits.
float real_asin(float x) { return real_atan2(x, real_sqrt((1.0 - x) * (1.0 + x))); }
float real_acos(float x) { return real_atan2(real_sqrt((1.0 - x) * (1.0 + x)), x); }

// Multiplication is exact where pow is not. The exponent's magnitude must be below 64.
float integer_pow(float base, int exponent) {
    float result = 1.0;
    for (int bit = 0; bit < 6; bit++) {
        if ((abs(exponent) >> bit & 1) == 1) result *= base;
        base *= base;
    }
    return exponent < 0 ? 1.0 / result : result;
}

float real_pow(float base, float exponent) {
    bool whole = exponent == floor(exponent);
    if (whole && abs(exponent) < 64.0) return integer_pow(base, int(exponent));
    if (base == 0.0) return exponent > 0.0 ? 0.0 : uintBitsToFloat(0x7f800000u);
    if (base < 0.0 && !whole) return not_a_number();
    float size = unless_nan(base, unless_nan(exponent, pow(abs(base), exponent)));
    return base < 0.0 && mod(exponent, 2.0) == 1.0 ? -size : size;
}
