// Hills of noise, with caves where two more noises are both near zero. It scrolls with time.
// bounds -1 -1 -0.5 1 1 0.5

#include "shapes.glsl"

uniform float relief = 0.5;  // range 0 0.8
uniform float caves = 0.3;   // range 0 0.6

float field(vec3 p) {
    vec3 land = p + vec3(0.15 * time, 0.0, 0.0);
    float ground = p.z - 0.05 - relief * fractal_noise(1.8 * land, 4);
    float tunnel = length(vec2(value_noise(3.0 * land + 7.7), value_noise(3.0 * land - 3.1)));
    float rock = smooth_subtract(ground, 0.3 * (tunnel - caves), 0.03);
    return max(rock, sd_box(p, vec3(0.97, 0.97, 0.47)));
}
