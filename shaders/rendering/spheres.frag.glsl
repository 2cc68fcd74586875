// Where the eye's ray meets the ball, with that point's own depth.

#include "marching_cubes/lighting.glsl"

uniform mat4 projection;

flat in vec4 ball;
in vec3 offset;
out vec4 colour;

void main() {
    vec3 ray = normalize(ball.xyz + ball.w * offset);
    vec3 nearest = offset - dot(offset, ray) * ray;
    float inside = 1.0 - dot(nearest, nearest);
    vec3 normal = nearest - sqrt(max(inside, 0.0)) * ray;
    vec4 clip = projection * vec4(ball.xyz + ball.w * normal, 1.0);
    gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
    colour = lit(OUTSIDE, normal);
    if (inside < 0.0) discard;
}
