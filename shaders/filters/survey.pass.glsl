// What an original vertex starts with: whether it may ever go, and the quadric of its planes.

#include "gl/pass.glsl"
#include "filters/fans.glsl"

ARRAY(r32ui) numbers;  // of the vertices

// The number of discs around it, which is 0 if its fan is no manifold; and on an open border, the
// vertex that comes before it there.
OUTPUT uvec2 kind;
OUTPUT vec4 quadric[2];  // xx, yy, zz and the area; xy, yz and zx

const float BORDER_WEIGHT = 2.0;

void add_plane(vec3 normal, float weight) {
    quadric[0] += weight * vec4(normal * normal, 1.0);
    quadric[1].xyz += weight * normal * normal.yzx;
}

// One that stands on a border's edge, and holds the border in place.
void add_fence(vec3 edge, vec3 normal) {
    add_plane(unit_or_zero(cross(edge, normal)), BORDER_WEIGHT * squared(edge));
}

void run(uint index) {
    uint vertex = fetch(numbers, index).x;
    Fan fan = fan_of(vertex);
    vec3 here = position_of(vertex);
    quadric[0] = quadric[1] = vec4(0.0);
    bool tangled = fan.size > MAX_FAN;
    uint seen = 0u, loops = 0u, ends = 0u, before = NOWHERE;
    int size = min(fan.size, MAX_FAN), first = 0, at = 0;
    for (int step = 0; step < size; step++) {  // from each face to the next one round
        Corner corner = corner_of(fan, at);
        int following = -1, followers = 0, leaders = 0;
        for (int i = 0; i < size; i++) {
            Corner other = corner_of(fan, i);
            bool follows = other.piece == corner.piece && other.next == corner.previous;
            following = follows ? i : following;
            followers += int(follows);
            leaders += int(other.piece == corner.piece && other.previous == corner.next);
        }
        tangled = tangled || max(followers, leaders) > 1;
        tangled = tangled || corner.next == vertex || corner.next == corner.previous;

        vec3 ahead = position_of(corner.next) - here, behind = position_of(corner.previous) - here;
        vec3 area = cross(ahead, behind), normal = unit_or_zero(area);
        add_plane(normal, length(area) / 6.0);
        if (leaders == 0) add_fence(ahead, normal);
        if (followers == 0) add_fence(behind, normal), ends++, before = corner.previous;

        seen |= 1u << at;
        loops += uint(following == first);
        bool goes_on = following >= 0 && (seen >> max(following, 0) & 1u) == 0u;
        at = goes_on ? following : clamp(findLSB(~seen), 0, size - 1);
        first = goes_on ? first : at;
    }
    tangled = tangled || (ends > 0u && ends + loops > 1u);
    kind = uvec2(tangled ? 0u : loops + ends, before);
}
