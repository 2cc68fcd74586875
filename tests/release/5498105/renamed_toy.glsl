// A Shadertoy shader whose distance has another name, and is the first component of a vector.
#define map scene

vec2 scene(in vec3 p) { return vec2(length(p * vec3(1.0, 1.5, 2.0)) - 0.7 - 0.1 * iGlobalTime, 3.0); }

void mainImage(out vec4 fragColor, in vec2 fragCoord) { fragColor = vec4(scene(vec3(fragCoord, 0.0)).x); }
