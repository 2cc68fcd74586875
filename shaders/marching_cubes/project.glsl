// Every mode ends by handing its vertex to the rasteriser here. Unread outputs cost nothing.
//
// Defines: MATERIAL gives the outputs that a caller's own fragment shader may read.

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

void project(vec3 position, vec3 normal) {
    world_position = position;
    view_position = (to_view * vec4(position, 1.0)).xyz;
    view_normal = normal_to_view * normal;
    gl_Position = to_clip * vec4(position, 1.0);
}

#endif
