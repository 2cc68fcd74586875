// Copies a legend's image, whose rows run from the top.

uniform sampler2D legend;
uniform ivec2 top_left;

out vec4 color;

void main() {
    color = texelFetch(legend, (ivec2(gl_FragCoord.xy) - top_left) * ivec2(1, -1), 0);
}
