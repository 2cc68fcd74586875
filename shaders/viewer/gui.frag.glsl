uniform sampler2D picture;

noperspective in vec2 texture_uv;
noperspective in vec4 tint;
out vec4 color;

void main() {
    color = tint * textureLod(picture, texture_uv, 0.0);
}
