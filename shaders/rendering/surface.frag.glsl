// Shades a surface in a picture.
//
// Defines, all optional: FLAT, LINES, CLIPPED, PAINTED, TINTED, ORTHOGRAPHIC, TRANSLUCENT, and
// CUT_FACE, for a plane that shows only inside a solid.

#include "rendering/lighting.glsl"

uniform vec4 paint;  // sRGB, and opacity
uniform vec3 back_paint;
uniform vec4 clip_plane;  // in view space, positive on the side that is cut away

#ifdef PAINTED
in vec4 vertex_paint;
#endif
#ifdef TINTED
flat in vec3 node_color;
#endif
#ifdef CUT_FACE
uniform sampler2D crossings;
#else
in vec3 view_normal, view_position;
#endif

#ifdef TRANSLUCENT
#include "rendering/layers.glsl"

layout(location = 0) out vec4 sum;
layout(location = 1) out vec4 nearest;
layout(location = 2) out vec2 total_depth;

// A film is more opaque at grazing angles, which brings out its silhouette.
float film_opacity(float opacity, vec3 normal) {
#ifdef CUT_FACE
    float facing = 1.0;
#elif defined(ORTHOGRAPHIC)
    float facing = abs(normal.z);
#else
    float facing = abs(dot(normal, normalize(view_position)));
#endif
    return 1.0 - pow(max(1.0 - opacity, 1e-6), 1.0 / (0.25 + 0.75 * facing));
}

void put(vec4 shown) {
    Layer layer = Layer(round(255.0 * shown) / 255.0, floor(MAX_NEARNESS * (1.0 - gl_FragCoord.z)));
    sum = weighted(layer), nearest = packed_layer(layer), total_depth = optical_depth(layer);
}
#else
out vec4 color;

void put(vec4 shown) {
    color = vec4(shown.rgb, 1.0);
}
#endif

void main() {
#if defined(LINES) || defined(CUT_FACE)
    const bool is_front = true;  // gl_FrontFacing garbles a geometry shader's lines on llvmpipe
#else
    bool is_front = gl_FrontFacing;
#endif
    vec4 own = vec4(is_front ? paint.rgb : back_paint, paint.a);
#ifdef TINTED
    own.rgb = (is_front ? 1.0 : 0.75) * sqrt(node_color);
#elif defined(PAINTED)
    own = vertex_paint * vec4(vec3(is_front ? 1.0 : 0.75), paint.a);
#endif

#ifdef CUT_FACE
    vec3 normal = clip_plane.xyz;
#elif defined(FLAT)
    vec3 normal = normalize(cross(dFdx(view_position), dFdy(view_position)));
#else
    vec3 normal = normalize(is_front ? view_normal : -view_normal);
#endif
    vec4 shown = vec4(lit(own.rgb, normal), own.a);
#ifdef LINES
    shown.rgb = 0.1 * own.rgb;
#elif defined(TRANSLUCENT)
    shown.a = film_opacity(shown.a, normal);
#endif
    put(clamp(shown, 0.0, 1.0));

#ifdef CUT_FACE
    if (texelFetch(crossings, ivec2(gl_FragCoord.xy), 0).x < 0.5) discard;
#elif defined(CLIPPED)
    if (dot(clip_plane, vec4(view_position, 1.0)) > 0.0) discard;
#endif
}
