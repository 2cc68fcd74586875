// The box of a crop that runs at a slant through the cells. See marching_cubes/domain.py.
// A place is a position in the world, measured from the source's first sample.

#include "marching_cubes/domain.glsl"

uniform vec3 cut_low, cut_high;    // the places of the box's corners
uniform vec3 room_low, room_high;  // the same, but no further out than the grid reaches
uniform vec3 cell_reach;           // a cell's size along each of the world's axes

// What is drawn in from beyond the box keeps this share of its width, so its faces have some area.
const float LIP = 0.05;
// In cells. It is no simple fraction, so that a mask's evenly spaced vertices do not meet.
const float MAX_SLIDE = 0.809;

bool is_in_box(vec3 place) {
    return CUT == 0 || all(greaterThanEqual(place, cut_low)) && all(lessThanEqual(place, cut_high));
}

// Returns the unit vector along the axis of the least component.
vec3 least_axis(vec3 values) {
    int axis = values.x < min(values.y, values.z) ? 0 : values.y < values.z ? 1 : 2;
    return vec3(equal(ivec3(axis), ivec3(0, 1, 2)));
}

// Returns the share of a line that is in the box, and the normal of the side by which it leaves.
float share_in_box(vec3 from, vec3 to, out vec3 normal) {
    vec3 nearest = clamp(to, cut_low, cut_high);
    precise vec3 shares = mix((nearest - from) / (to - from), vec3(2.0), equal(nearest, to));
    normal = sign(to - from) * least_axis(shares);
    return min(shares.x, min(shares.y, shares.z));
}

// Returns the move that brings a point onto the side of the box that it is furthest beyond, if any.
// It goes a little way past any other sides, or points would gather on the box's edges and corners.
vec3 move_to_box(vec3 place) {
    precise vec3 push = clamp(place, cut_low, cut_high) - place, depths = abs(push) / cell_reach;
    precise vec3 inset = LIP * cell_reach * (MAX_SLIDE * depths + (depths.x + depths.y + depths.z));
    precise vec3 past = sign(push) * min(inset, 0.5 * (room_high - room_low));
    precise vec3 move = push + past * (1.0 - least_axis(-depths));
    return move;
}

// Returns the move that brings a point onto the box along the surface, which has this normal there.
vec3 slide_to_box(vec3 place, vec3 normal) {
    vec3 push = move_to_box(place), sideways = normal * vec3(equal(push, vec3(0.0)));
    precise vec3 squares = sideways * sideways, lip = LIP * abs(push);
    precise float steepness = max(squares.x + squares.y + squares.z, 1e-6);
    precise vec3 rises = normal * push + lip * steepness;
    precise vec3 least = clamp((1.0 - LIP) * (room_low - place), -MAX_SLIDE * cell_reach, vec3(0.0));
    precise vec3 most = clamp((1.0 - LIP) * (room_high - place), vec3(0.0), MAX_SLIDE * cell_reach);
    precise vec3 move = push + clamp(-sideways * (rises.x + rises.y + rises.z) / steepness, least, most);
    return move;
}
