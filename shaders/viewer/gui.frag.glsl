uniform sampler2D picture;

noperspective in vec2 texture_place;
noperspective in vec4 tint;
out vec4 colour;

void main() {
    colour = tint * textureLod(picture, texture_place, 0.0);
}
