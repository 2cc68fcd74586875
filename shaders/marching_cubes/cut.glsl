// The box of a crop that runs at a slant through the cells. See marching_cubes/domain.py.
// A place is a position in the world, measured from the source's first sample.

#include "marching_cubes/domain.glsl"

uniform vec3 cut_low, cut_high;  // the places of the box's corners
uniform vec3 cut_slack;          // how far beyond those a vertex may lie
uniform vec3 cell_reach;         // a cell's size along each of the world's axes

const float LIP = 0.05;

bool is_in_box(vec3 place) {
    return CUT == 0 || all(greaterThanEqual(place, cut_low)) && all(lessThanEqual(place, cut_high));
}

// Returns the share of a line that is in the box, and the normal of the side by which it leaves.
float share_in_box(vec3 from, vec3 to, out vec3 normal) {
    vec3 nearest = clamp(to, cut_low, cut_high);
    precise vec3 shares = mix((nearest - from) / (to - from), vec3(2.0), equal(nearest, to));
    int side = shares.x < min(shares.y, shares.z) ? 0 : shares.y < shares.z ? 1 : 2;
    normal = sign(to - from) * vec3(equal(ivec3(side), ivec3(0, 1, 2)));
    return min(shares.x, min(shares.y, shares.z));
}

// Returns the move that brings a point onto the box. It is 0 for a point within the box.
// A trace of the distance is left, so that points beyond an edge of the box do not fall in a line.
vec3 move_to_box(vec3 place) {
    precise vec3 move = clamp(place, cut_low, cut_high) - place;
    precise vec3 shortened = move * (1.0 - cut_slack / (abs(move) + cell_reach));
    return shortened;
}

// Returns the move that brings a point onto the box along the surface, which has this normal there.
// What lay beyond the box is left as a narrow lip, so that those faces keep some area.
vec3 slide_to_box(vec3 place, vec3 normal) {
    vec3 push = move_to_box(place);
    vec3 sideways = normal * vec3(equal(push, vec3(0.0)));
    precise float steepness = max(dot(sideways, sideways), 1e-6);
    precise float rise = dot(normal, push) + LIP * dot(abs(push), vec3(1.0)) * steepness;
    precise vec3 slide = clamp(-sideways * rise / steepness, -cell_reach, cell_reach);
    precise vec3 move = slide + move_to_box(place + slide);
    return move;
}
