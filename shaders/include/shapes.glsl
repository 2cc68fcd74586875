// Helpers for scenes: #include "shapes.glsl"
//
// Shapes are signed distances, negative inside, centred on the origin, with z as their axis.

float sd_sphere(vec3 p, float radius) {
    return length(p) - radius;
}

float sd_box(vec3 p, vec3 half_size) {
    vec3 beyond = abs(p) - half_size;
    return length(max(beyond, 0.0)) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
}

float sd_cylinder(vec3 p, float radius, float half_height) {
    vec2 beyond = vec2(length(p.xy) - radius, abs(p.z) - half_height);
    return length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0);
}

float sd_torus(vec3 p, float ring_radius, float tube_radius) {
    return length(vec2(length(p.xy) - ring_radius, p.z)) - tube_radius;
}

float sd_capsule(vec3 p, vec3 from, vec3 to, float radius) {
    vec3 span = to - from;
    float nearest = clamp(dot(p - from, span) / max(dot(span, span), 1e-30), 0.0, 1.0);
    return distance(p, from + nearest * span) - radius;
}

// These are min(), max(a, -b) and max(), rounded wherever a and b are within `blend`.

float smooth_union(float a, float b, float blend) {
    float overlap = max(blend - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / max(4.0 * blend, 1e-30);
}

float smooth_subtract(float a, float b, float blend) {
    return -smooth_union(-a, b, blend);
}

float smooth_intersect(float a, float b, float blend) {
    return -smooth_union(-a, -b, blend);
}

// Rotates counter-clockwise, in radians.
vec2 rotate(vec2 p, float angle) {
    return cos(angle) * p + sin(angle) * vec2(-p.y, p.x);
}

// Noise hashes integers, so it is the same on every device. Its values lie within -1 to 1.

float mc_lattice(ivec3 corner) {
    uvec3 spread = uvec3(corner) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    uint bits = spread.x + spread.y + spread.z;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13) * 0x297a2d39u;
    return float(int(bits) >> 8) / 8388608.0;
}

// Returns smooth value noise, with features about 1 apart.
float value_noise(vec3 p) {
    ivec3 cell = ivec3(floor(p));
    vec3 t = fract(p);
    t = t * t * t * (t * (6.0 * t - 15.0) + 10.0);
    vec4 rows;
    for (int row = 0; row < 4; row++) {
        ivec3 start = cell + ivec3(0, row & 1, row >> 1);
        rows[row] = mix(mc_lattice(start), mc_lattice(start + ivec3(1, 0, 0)), t.x);
    }
    return mix(mix(rows.x, rows.y, t.y), mix(rows.z, rows.w, t.y), t.z);
}

// Sums octaves of value noise, each twice as fine and half as strong as the last.
float fractal_noise(vec3 p, int octaves) {
    float sum = 0.0, strength = 0.5;
    for (int octave = 0; octave < min(octaves, 64); octave++) {
        sum += strength * value_noise(p);
        p = 2.0 * p.yzx + 17.3;
        strength *= 0.5;
    }
    return sum;
}
