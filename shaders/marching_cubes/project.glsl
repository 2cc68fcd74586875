// The last step of every mode: a vertex goes to the rasteriser. Outputs that go unread cost nothing.
//
// Defines: MATERIAL, if given, is for a caller's own fragment shader.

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

out vec3 world_position;  // what triangles() records
out vec3 view_position;
#ifdef PICTURE  // whose triangles may be large, and llvmpipe clips those wrongly with no perspective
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
