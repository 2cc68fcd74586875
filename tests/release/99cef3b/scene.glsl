#version 430
// A scene in the first form, with every directive and every helper. Never edit this folder.
// bounds -1.5 -1.25 -1 1.5 1.25 1
#include "shapes.glsl"
#include "part.glsl"

#define THIN 0.125
const float TURN = 30.0;

uniform float time;
uniform float tube = 2.0 * THIN;  // range 0.05 0.5
uniform highp float angle = radians(TURN), roughness = 0.04f;

float field(vec3 p) {
    float ring = smooth_union(sd_torus(p, 0.8, tube), peg(p, 0.2 + 0.1 * sin(time)), 0.2);
    float bar = sd_box(vec3(rotate(p.xy, angle), p.z), vec3(1.3, 0.15, 0.15));
    float drilled = smooth_subtract(min(ring, bar), sd_cylinder(p, 0.1, 1.0), 0.05);
    float grain = value_noise(3.0 * p) + fractal_noise(5.0 * p, 3);
    return smooth_intersect(drilled, sd_sphere(p, 1.2), 0.1) + roughness * grain;
}
