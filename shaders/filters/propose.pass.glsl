// Picks each vertex's cheapest untried neighbour, and tests whether it can collapse into that.

#include "gl/pass.glsl"
#include "filters/fans.glsl"

ARRAY(rgba32ui) candidates;  // a vertex, a mask of the corners tried, and its kind (see survey)
ARRAY(rgba32ui) quadrics;    // three texels each: the survey's A, then b and c of x'Ax + 2b'x + c

uniform float min_turn_cosine, min_normal_cosine;  // with a face's old normal; with the original's
uniform float tolerance;

OUTPUT uvec4 proposal;  // (neighbour or NOWHERE, cost, corners tried, any are left)

const float VOLUME_WEIGHT = 5.0;   // errors of volume count extra, as they do not cancel
const float LENGTH_WEIGHT = 1e-4;  // on a plane, short edges go first
const float MIN_ASPECT = 1e-3;     // a face's height over its length

// Unpacks the original normal. A wall has two sides, so there it is flipped to match `facing`.
vec3 normal_in(uvec4 vertex, vec3 facing) {
    vec3 normal = vec3(uvec3(vertex.w) >> uvec3(0u, 8u, 16u) & 255u) - 128.0;
    return is_on_wall(vertex) && dot(normal, facing) < 0.0 ? -normal : normal;
}

float aspect_ratio(vec3 a, vec3 b) {
    return length(cross(a, b)) / max(max(squared(a), squared(b)), max(squared(a - b), 1e-30));
}

// Tests whether the face (from, a, b) may become (to, a, b). If already bad, it must get no worse.
bool may_move(uvec4 from, uvec4 to, uvec4 a, uvec4 b) {
    vec3 old_a = position_in(a) - position_in(from), old_b = position_in(b) - position_in(from);
    vec3 new_a = position_in(a) - position_in(to), new_b = position_in(b) - position_in(to);
    vec3 was = unit_or_zero(cross(old_a, old_b)), now = unit_or_zero(cross(new_a, new_b));
    vec3 normals = normal_in(a, was) + normal_in(b, was);
    float agreed = dot(was, unit_or_zero(normals + normal_in(from, was)));
    return dot(was, now) >= min_turn_cosine * squared(was)
        && dot(now, unit_or_zero(normals + normal_in(to, was))) >= min(min_normal_cosine, agreed)
        && aspect_ratio(new_a, new_b) > clamp(aspect_ratio(old_a, old_b), 1e-5, MIN_ASPECT);
}

void run(uint index) {
    uvec4 candidate = fetch(candidates, index), from = fetch(vertices, candidate.x);
    vec4 squares = uintBitsToFloat(fetch(quadrics, 3u * index));
    vec3 products = uintBitsToFloat(fetch(quadrics, 3u * index + 1u)).xyz;
    vec4 rest = uintBitsToFloat(fetch(quadrics, 3u * index + 2u));
    float most = tolerance * tolerance * squares.w;
    vec3 here = position_in(from), up = normal_in(from, vec3(0.0));
    Fan fan = fan_of(candidate.x);
    int size = fan.size > MAX_FAN ? 0 : fan.size;

    // The quadric holds the original's planes. The fan's current planes and the volume under it
    // rank the ways of filling the hole (Lindstrom and Turk 1998).
    vec3 fan_squares = vec3(0.0), fan_products = vec3(0.0), gradient = vec3(0.0);
    float fan_area = 1e-30;
    for (int i = 0; i < size; i++) {
        Corner corner = corner_of(fan, i);
        vec3 area = cross(position_of(corner.next) - here, position_of(corner.previous) - here) / 6.0;
        vec3 normal = unit_or_zero(area);
        fan_squares += area * normal, fan_products += area * normal.yzx;
        gradient += is_on_wall(from) && dot(area, up) < 0.0 ? -area : area;
        fan_area += dot(area, normal);
    }

    uint target = NOWHERE, tried = candidate.y;
    float least = 3e38;
    for (int i = 0; i < size; i++) {
        uint neighbour = corner_of(fan, i).next;
        vec3 move = position_of(neighbour) - here;
        float growth = dot(move, squares.xyz * move + 2.0 * (products * move.yzx + rest.xyz));
        float reach = LENGTH_WEIGHT * squares.w * squared(move), swept = dot(move, gradient);
        // If the mean squared distance exceeds the tolerance, the maximum does too.
        if (rest.w + growth - reach > most) tried |= 1u << i;
        float cost = max(growth, 0.0) + reach + VOLUME_WEIGHT * swept * swept / fan_area
                   + max(dot(move, fan_squares * move + 2.0 * fan_products * move.yzx), 0.0);
        if ((tried >> i & 1u) == 0u && cost < least) least = cost, target = neighbour;
    }

    uvec4 to = fetch(vertices, target == NOWHERE ? candidate.x : target);
    uint leaving = 0u, arriving = 0u;
    bool fits = target != NOWHERE && size > 1;
    for (int i = 0; i < size; i++) {
        Corner corner = corner_of(fan, i);
        bool leaves = corner.next == target, arrives = corner.previous == target;
        bool is_valid = may_move(from, to, fetch(vertices, corner.next), fetch(vertices, corner.previous));
        fits = fits && (leaves || arrives || is_valid);
        leaving += uint(leaves), arriving += uint(arrives);
        tried |= uint(leaves) << i;
    }
    // The edge must be in each of the vertex's discs. On a border it must run along the border.
    fits = fits && leaving == candidate.z && arriving == (candidate.w == NOWHERE ? leaving : 0u);
    fits = fits && uint(size) > leaving + arriving;
    bool has_more = target != NOWHERE && bitCount(tried) < size;
    proposal = uvec4(fits ? target : NOWHERE, floatBitsToUint(least), tried, has_more);
}
