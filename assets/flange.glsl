// A machined part: a pipe flange with a filleted hub, a keyway and counterbored bolt holes.
// bounds -1 -1 -0.3 1 1 0.6

#include "shapes.glsl"

uniform float bore = 0.24;    // range 0.1 0.35
uniform float bolts = 6.0;    // range 3 12
uniform float fillet = 0.12;  // range 0 0.3

float field(vec3 p) {
    float plate = sd_cylinder(p + vec3(0.0, 0.0, 0.12), 0.92, 0.07) - 0.02;
    float hub = sd_cylinder(p - vec3(0.0, 0.0, 0.2), 0.38, 0.3) - 0.02;
    float body = smooth_union(plate, hub, fillet);

    // Fold the plane into one sector, which repeats one hole.
    float sector = radians(360.0) / round(bolts);
    float nearest = sector * round(atan(p.y, p.x + 1e-9) / sector);
    vec3 bolt = vec3(rotate(p.xy, -nearest), p.z) - vec3(0.72, 0.0, 0.0);
    float holes = min(length(bolt.xy) - 0.065, sd_cylinder(bolt, 0.115, 0.09));

    float shaft = min(length(p.xy) - bore, sd_box(p - vec3(bore, 0.0, 0.0), vec3(0.05, 0.05, 1.0)));
    return smooth_subtract(body, min(holes, shaft), 0.025);
}
