// A scene with every type of parameter, as release 5498105 read it. Never edit this folder.
#include "shapes.glsl"

#define HOLLOWING 1
const float REACH = 1.25;

// bounds -REACH -1 -pi/4 REACH 1 pi/4

uniform float radius = 1.0 / 4.0;  // range 0.1 2*0.25
uniform int count = 3;  // range 1 6
uniform bool hollow;
uniform vec2 stretch = vec2(0.8, 0.5);
uniform vec3 centre;  // range -REACH REACH
uniform vec3 axis = normalize(vec3(1.0, 1.0, 2.0));

#if HOLLOWING
uniform float wall = 0.1;
#else
uniform float wall = 0.2;
uniform float unused;
#endif

float field(vec3 p) {
    p -= centre;
    float nearest = sd_capsule(p, -0.3 * axis, 0.3 * axis, 0.15);
    for (int n = 0; n < count; n++) {
        vec2 place = stretch * rotate(vec2(1.0, 0.0), time + 6.2831853 * float(n) / float(count));
        float ball = sd_sphere(p - vec3(place, 0.0), radius);
        nearest = min(nearest, hollow ? max(ball, -ball - wall) : ball);
    }
    return nearest;
}
