// Reconstructs view-space positions from the depth texture.

uniform sampler2D depths;
uniform mat4 from_texels;  // maps (texel, depth) to view space

float depth_at(ivec2 texel) {
    return texelFetch(depths, texel, 0).x;
}

vec3 unprojected(ivec2 texel, float depth) {
    vec4 point = from_texels * vec4(texel, depth, 1.0);
    return point.xyz / point.w;
}

vec3 point_at(ivec2 texel) {
    return unprojected(texel, depth_at(texel));
}
