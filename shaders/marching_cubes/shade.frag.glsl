// Shades Isosurface.draw and capture. It must not change, so that old baselines stay comparable.
// The lights turn with the camera: a warm key, a cool fill, a sky and a rim light.
//
// Defines: COLORED uses the caller's colour, darkened for the inside, and PAINTED the vertices'.

#if defined(COLORED) || defined(PAINTED)
#ifdef PAINTED
in vec4 vertex_paint;
#define paint vertex_paint.rgb
#else
uniform vec3 paint;  // sRGB
#endif
#define OUTSIDE (paint * paint)
#define INSIDE (0.4 * OUTSIDE)
#else
const vec3 OUTSIDE = vec3(0.80, 0.50, 0.22);
const vec3 INSIDE = vec3(0.16, 0.40, 0.62);
#endif
const vec3 KEY = normalize(vec3(-0.45, 0.60, 0.66));
const vec3 FILL = normalize(vec3(0.80, -0.15, 0.45));
const vec3 HALFWAY = normalize(KEY + vec3(0.0, 0.0, 1.0));

noperspective in vec3 view_normal;
out vec4 color;

void main() {
    vec3 normal = normalize(gl_FrontFacing ? view_normal : -view_normal);
    vec3 light = vec3(0.85, 0.80, 0.72) * max(dot(normal, KEY), 0.0)
               + vec3(0.13, 0.16, 0.22) * max(dot(normal, FILL), 0.0)
               + vec3(0.10, 0.11, 0.13) * (0.75 + 0.5 * normal.y);
    float gloss = max(12.0 * dot(normal, HALFWAY) - 11.0, 0.0);
    gloss *= gloss;
    gloss *= gloss;  // close to a cosine's 48th power, with no pow()
    float edge_on = 1.0 - abs(normal.z);
    vec3 shine = vec3(0.28) * gloss + vec3(0.10, 0.12, 0.16) * edge_on * edge_on * edge_on;
    color = vec4(sqrt((gl_FrontFacing ? OUTSIDE : INSIDE) * light + shine), 1.0);  // gamma 2
}
