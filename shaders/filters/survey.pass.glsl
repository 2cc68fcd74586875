// Finds each original vertex's local topology, and the quadric of its faces' planes.

#include "gl/pass.glsl"
#include "filters/fans.glsl"

ARRAY(r32ui) numbers;  // vertex indices

// x is the number of discs around the vertex, or 0 if it is locked: its fan is too large, or not
// manifold. y is the previous vertex along an open border, or NOWHERE.
OUTPUT uvec2 kind;
OUTPUT vec4 quadric[2];  // xx, yy, zz and the area; xy, yz and zx

const float BORDER_WEIGHT = 2.0;

void add_plane(vec3 normal, float weight) {
    quadric[0] += weight * vec4(normal * normal, 1.0);
    quadric[1].xyz += weight * normal * normal.yzx;
}

// Adds a plane through a border edge, perpendicular to its face, which holds the border in place.
void add_border_plane(vec3 edge, vec3 normal) {
    add_plane(unit_or_zero(cross(edge, normal)), BORDER_WEIGHT * squared(edge));
}

void run(uint index) {
    uint vertex = fetch(numbers, index).x;
    Fan fan = fan_of(vertex);
    vec3 here = position_of(vertex);
    quadric[0] = quadric[1] = vec4(0.0);
    bool is_locked = fan.size > MAX_FAN;
    uint seen = 0u, loops = 0u, ends = 0u, before = NOWHERE;
    int size = min(fan.size, MAX_FAN), first = 0, at = 0;
    for (int step = 0; step < size; step++) {  // walk from face to face around the vertex
        Corner corner = corner_of(fan, at);
        int following = -1, followers = 0, leaders = 0;
        for (int i = 0; i < size; i++) {
            Corner other = corner_of(fan, i);
            bool follows = other.piece == corner.piece && other.next == corner.previous;
            following = follows ? i : following;
            followers += int(follows);
            leaders += int(other.piece == corner.piece && other.previous == corner.next);
        }
        is_locked = is_locked || max(followers, leaders) > 1;
        is_locked = is_locked || corner.next == vertex || corner.next == corner.previous;

        vec3 ahead = position_of(corner.next) - here, behind = position_of(corner.previous) - here;
        vec3 area = cross(ahead, behind), normal = unit_or_zero(area);
        add_plane(normal, length(area) / 6.0);
        if (leaders == 0) add_border_plane(ahead, normal);
        if (followers == 0) add_border_plane(behind, normal), ends++, before = corner.previous;

        seen |= 1u << at;
        loops += uint(following == first);
        bool goes_on = following >= 0 && (seen >> max(following, 0) & 1u) == 0u;
        at = goes_on ? following : clamp(findLSB(~seen), 0, size - 1);
        first = goes_on ? first : at;
    }
    is_locked = is_locked || (ends > 0u && ends + loops > 1u);
    kind = uvec2(is_locked ? 0u : loops + ends, before);
}
