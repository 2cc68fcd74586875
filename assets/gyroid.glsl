// The gyroid, which divides space into two equal labyrinths, drifting with time.
// A thickness above 0 makes it a wall, as in printed infill.

uniform float periods = 4.0;    // range 0.5 8
uniform float thickness = 0.0;  // range 0 1.5

float field(vec3 p) {
    vec3 angle = radians(180.0) * periods * p + 0.5 * time;
    float gyroid = dot(sin(angle), cos(angle.yzx));
    return thickness > 0.0 ? abs(gyroid) - thickness : gyroid;
}
