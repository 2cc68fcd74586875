// Copies an image to a place in the picture.

uniform sampler2D image;
uniform ivec2 corner;

out vec4 color;

void main() {
    color = texelFetch(image, ivec2(gl_FragCoord.xy) - corner, 0);
}
