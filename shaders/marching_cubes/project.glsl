// Every mode ends by handing its vertex to the rasteriser here. Unread outputs cost nothing.
//
// Defines: MATERIAL gives the outputs that a caller's own fragment shader may read. SCENE_COLORS
// paints each vertex, by fields/color.glsl, which follows the stage's own code.

#ifdef MATERIAL

uniform mat4 to_clip, model;
uniform mat3 model_normal;

out vec3 world_position, world_normal;

void project(vec3 position, vec3 normal) {
    world_position = (model * vec4(position, 1.0)).xyz;
    world_normal = normalize(model_normal * normal);
    gl_Position = to_clip * vec4(position, 1.0);
}

#else

uniform mat4 to_clip, to_view;
uniform mat3 normal_to_view;

out vec3 world_position;  // Mode.triangles() records this
out vec3 view_position;
#ifdef PICTURE  // its triangles may be large, and llvmpipe clips those wrongly if noperspective
out vec3 view_normal;
#else
noperspective out vec3 view_normal;
#endif

#ifdef SCENE_COLORS
uniform vec3 mc_color_shift;
out vec4 vertex_paint;
vec3 mc_color(vec3 position);
#endif

void project(vec3 position, vec3 normal) {
#ifdef SCENE_COLORS
    vertex_paint = vec4(mc_color(position + mc_color_shift), 1.0);
#endif
    world_position = position;
    view_position = (to_view * vec4(position, 1.0)).xyz;
    view_normal = normal_to_view * normal;
    gl_Position = to_clip * vec4(position, 1.0);
}

#endif
