// Shows a section's values as greys, with their contours at some levels.
//
// Values are blended here, because a GPU's own filtering has too few digits for a smooth contour.
//
// Defines: LEVELS is the number of contours. GREYS is 1 to blend the values, 2 to show the nearest,
// and 0 for the contours alone.
// FINE_CELLS is 1 if a cell may be smaller than a contour is wide.

#include "rendering/unlit.glsl"

uniform sampler2D section;
uniform vec2 last_place, per_place;  // the second is a place's size in texture coordinates
uniform vec2 window;  // the value that is black, and how far white is from it
uniform float half_width;  // of a contour, in texels of the picture
#if LEVELS > 0
// Each has a `level` for is_on_contour(), and then its colour.
uniform vec4 contours[2 * LEVELS];
#endif

in vec2 place;
out vec4 color;

const vec3 MISSING = vec3(0.13, 0.17, 0.30);

struct Cell {
    vec4 values, known;  // at the corners, in rows; a missing value is 0
    vec2 shares, sides;
};

Cell cell_of(vec4 values, vec2 low, vec2 sides) {
    // This tests the bits, because drivers may assume that arithmetic never meets a NaN.
    bvec4 is_known = lessThan(floatBitsToUint(values) & 0x7fffffffu, uvec4(0x7f800000u));
    return Cell(mix(vec4(0.0), values, is_known), vec4(is_known), (place - low) / sides, sides);
}

Cell own_cell() {
    vec2 low = clamp(floor(place), vec2(0.0), last_place - 1.0);
    return cell_of(textureGather(section, (low + 1.0) * per_place).wzxy, low, vec2(1.0));
}

// Returns a larger cell, which holds `reach` more places on each side of the pixel.
Cell wide_cell(vec2 reach) {
    vec2 low = clamp(floor(place - reach), vec2(0.0), last_place - 1.0);
    vec2 high = clamp(floor(place + reach) + 1.0, low + 1.0, last_place);
    vec4 at = (vec4(low, high) + 0.5) * per_place.xyxy;
    vec4 values = vec4(
        texture(section, at.xy).x, texture(section, at.zy).x,
        texture(section, at.xw).x, texture(section, at.zw).x
    );
    return cell_of(values, low, high - low);
}

vec4 weights_at(vec2 shares) {
    vec4 sides = vec4(1.0 - shares, shares);
    return sides.xzxz * sides.yyww;
}

vec3 grey_in(Cell cell) {
    vec4 weights = cell.known * weights_at(GREYS == 2 ? step(0.5, cell.shares) : cell.shares);
    float known = dot(weights, vec4(1.0)), value = dot(weights, cell.values) / max(known, 0.5);
    return known >= 0.5 ? vec3(clamp((value - window.x) / window.y, 0.0, 1.0)) : MISSING;
}

float largest(vec4 values) {
    return max(max(values.x, values.y), max(values.z, values.w));
}

// In a cell that a contour crosses, the distance to it is about the depth over the slope.
// `level` has the value; +1 if the inside is above, else -1; 1 if the value itself is inside; and
// 1 if a missing sample is a gap, in which there is no surface.
bool is_on_contour(Cell cell, vec4 level, mat2 per_texel) {
    vec4 depths = level.y * (cell.values - level.x) * cell.known;
    vec4 inside = cell.known * mix(vec4(greaterThan(depths, vec4(0.0))), step(0.0, depths), level.z);
    float count = dot(inside, vec4(1.0));
    bool is_crossed = count > 0.0 && count < 4.0 && (level.w == 0.0 || cell.known == vec4(1.0));
    depths /= max(largest(abs(depths)), 1e-37);
    depths -= (1.0 - cell.known) * largest(depths);  // the surface passes midway to a NaN
    vec2 rises = mix(depths.yz - depths.xx, depths.ww - depths.zy, cell.shares.yx);
    vec2 slope = half_width * (rises / cell.sides) * per_texel;
    float depth = dot(weights_at(cell.shares), depths);
    return is_crossed && depth * depth < dot(slope, slope);
}

void main() {
    Cell cell = own_cell();
    vec3 shown = GREYS > 0 ? grey_in(cell) : vec3(-1.0);
#if LEVELS > 0
    mat2 per_texel = mat2(dFdx(place), dFdy(place));
#if FINE_CELLS  // the line would break up, so the contour is looked for across several cells
    cell = wide_cell(max(half_width * max(abs(per_texel[0]), abs(per_texel[1])) - 0.5, 0.0));
#endif
    for (int n = 0; n < LEVELS; n++) {
        shown = is_on_contour(cell, contours[2 * n], per_texel) ? contours[2 * n + 1].rgb : shown;
    }
#endif
    color = vec4(shown, UNLIT);
#if !GREYS
    if (shown.x < 0.0) discard;
#endif
}
