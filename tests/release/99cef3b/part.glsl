float peg(vec3 p, float radius) {
    return sd_capsule(p, vec3(0.0, 0.0, -0.6), vec3(0.0, 0.0, 0.6), radius);
}
