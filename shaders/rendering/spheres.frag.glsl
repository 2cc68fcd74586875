// Intersects the eye's ray with a sphere impostor, and writes the hit's depth.

#include "rendering/lighting.glsl"

uniform mat4 projection;
uniform vec4 paint;

flat in vec4 ball;
in vec3 offset;
out vec4 color;

void main() {
#ifdef ORTHOGRAPHIC
    vec3 ray = vec3(0.0, 0.0, -1.0);
#else
    vec3 ray = normalize(ball.xyz + ball.w * offset);
#endif
    vec3 nearest = offset - dot(offset, ray) * ray;
    float inside = 1.0 - dot(nearest, nearest);
    vec3 normal = nearest - sqrt(max(inside, 0.0)) * ray;
    vec4 clip = projection * vec4(ball.xyz + ball.w * normal, 1.0);
    gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
    color = vec4(lit(paint.rgb, normal), 1.0);
    if (inside < 0.0) discard;
}
