// A batch of particles, and the samples that each can reach. Lengths are in units of the grid's
// longest step, measured from its first sample. x is the array's last axis.

#include "gl/array.glsl"

ARRAY(rgba32ui) particles;
uniform vec3 cell;
uniform float growth;  // the level plus the narrow band's width, added to every radius
uniform ivec3 texture_start, sample_counts;

struct Ball {
    vec3 centre;
    float reach;
    ivec3 first, counts;  // the box of samples within reach
};

Ball ball(uint number) {
    vec4 given = uintBitsToFloat(fetch(particles, number));
    float reach = given.w + growth;
    vec3 low = vec3(texture_start), high = vec3(texture_start + sample_counts);
    ivec3 first = ivec3(clamp(ceil((given.zyx - reach) / cell), low, high));
    ivec3 end = ivec3(clamp(floor((given.zyx + reach) / cell) + 1.0, low, high));
    return Ball(given.zyx, reach, first, clamp(end - first, ivec3(0), sample_counts));
}

// Returns the squared distance from a ball's centre to a row of samples.
float row_distance2(vec3 centre, ivec2 row) {
    precise vec2 offset = vec2(row) * cell.yz - centre.yz;
    precise float squared = dot(offset, offset);
    return squared;
}

// Returns how deep sample x of that row lies within the ball's reach. `step` is cell.x.
float depth_at(vec3 centre, float reach, float squared, int x, float step) {
    precise float along = float(x) * step - centre.x;
    precise float depth = reach - sqrt(along * along + squared);
    return depth;
}
