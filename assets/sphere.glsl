// The simplest scene: a pulsing ball.

uniform float radius = 0.75;  // range 0.1 1

float field(vec3 p) {
    return length(p) - radius * (1.0 + 0.1 * sin(2.0 * time));
}
