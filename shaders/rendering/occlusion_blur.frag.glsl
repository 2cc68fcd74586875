// Averages the pixels of a 4 x 4 tile that lie on the same surface.

uniform sampler2D occlusion;
uniform ivec2 last_pixel;
uniform float thickness;  // in view space

out vec2 visibility_and_z;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float own = texelFetch(occlusion, pixel, 0).y;
    vec2 sum = vec2(0.0);
    for (int n = 0; n < 16; n++) {
        ivec2 at = clamp(pixel + ivec2(n & 3, n >> 2) - 1, ivec2(0), last_pixel);
        vec2 other = texelFetch(occlusion, at, 0).xy;
        sum += vec2(other.x, 1.0) * max(1.0 - abs(other.y - own) / thickness, 0.0);
    }
    visibility_and_z = vec2(sum.x / sum.y, own);
}
