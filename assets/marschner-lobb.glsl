// Marschner and Lobb's test signal (1994). Its ripples are near the Nyquist limit at 41 samples a
// side, so lowering the resolution shows what reconstruction loses.

uniform float frequency = 6.0;  // range 1 12
uniform float alpha = 0.25;     // range 0 1

const float PI = radians(180.0);

float field(vec3 p) {
    float ripple = cos(2.0 * PI * frequency * cos(0.5 * PI * length(p.xy)) + time);
    float signal = (1.0 - sin(0.5 * PI * p.z) + alpha * (1.0 + ripple)) / (2.0 * (1.0 + alpha));
    return 0.5 - signal;
}
