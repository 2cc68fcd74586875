// Cayley's cubic: a tetrahedral body that meets four cones. The twist oscillates with time,
// so the body joins the cones and parts from them.

uniform float twist = 16.0;  // range 0 32

float field(vec3 p) {
    float swing = twist + 6.0 * sin(time);
    return swing * p.x * p.y * p.z + 4.0 * dot(p, p) - 1.0;
}
