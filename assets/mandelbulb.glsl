// A fractal: the Mandelbrot iteration, with the power taken in spherical coordinates.
// The field estimates the distance to the set. Time shifts the polar angle.
// bounds -1.2 1.2

uniform float power = 8.0;  // range 2 12
uniform float skin = 0.004;  // range 0 0.05

float field(vec3 p) {
    vec3 z = p;
    float radius = max(length(z), 1e-6), growth = 1.0;
    for (int turn = 0; turn < 4 && radius < 2.0; turn++) {
        float polar = power * atan(length(z.xy), z.z + 1e-9) + 0.5 * time;
        float azimuth = power * atan(z.y, z.x + 1e-9);
        float scale = pow(radius, power - 1.0);
        growth = power * scale * growth + 1.0;
        z = scale * radius * vec3(sin(polar) * vec2(cos(azimuth), sin(azimuth)), cos(polar)) + p;
        radius = max(length(z), 1e-6);
    }
    return 0.5 * radius * log(radius) / growth - skin;
}
