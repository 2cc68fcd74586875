// A point's signed distance from a mesh, which proximity/distance.py has prepared.

#include "proximity/triangle.glsl"
#include "proximity/winding.glsl"

// A user's code may follow, and may use these names for itself.
#define Query mc_Query
#define from_box mc_from_box
#define next_waiting mc_next_waiting
#define nearest mc_nearest
#define query_near mc_query_near
#define Trees mc_Trees
#define signed_distance mc_signed_distance

#define ROUNDED 3e-7  // lengths that differ by less than this are equal

// Near the centre of a fine sphere, all its triangles are almost equally near, and llvmpipe would end
// the loops before all were tried. So after this many rounds, a search starts to pass over the boxes
// that are barely nearer than its best so far, and it ends within 720 more. A round takes 13 of
// the 65,535 iterations that llvmpipe allows.
#define EXACT_ROUNDS 3840
#define ROUND_STEPS 6

struct Query {
    vec3 point;
    float distance;
    uint leaf;  // the leaf that has the nearest triangle, or 0 if that is not known
};

float from_box(Box box, vec3 point) {
    vec3 place = turned(point, box.turn);
    return squared(place - clamp(place, box.low, box.high));
}

// Returns the lowest sibling that waits above a node, or 0. `waiting` has a bit for each tier.
uint next_waiting(uint node, inout uint waiting) {
    int up = findLSB(waiting);
    waiting = up < 0 ? 0u : waiting >> up ^ 1u;
    return up < 0 ? 0u : node >> up ^ 1u;
}

// Searches the tree with no stack, nearer child first. It starts at the leaf `guess`, unless that is 0.
Query nearest(uvec3 tree, vec3 point, uint guess) {
    Query best = Query(point, 1e18, 0u);
    uint leaf = guess, node = 1u, waiting = 0u;
    for (int late = -EXACT_ROUNDS; leaf != 0u || node != 0u; late++) {
        float square = 1e36;
        for (uint i = 0u; i < tree.z && leaf != 0u; i++) {
            mat3 corners = triangle_of(tree, leaf, i);
            square = min(square, from_face(point - corners[0], corners[1] - corners[0], corners[2] - corners[0]));
        }
        if (sqrt(square) < best.distance) best = Query(point, sqrt(square), leaf);
        float slack = late < 0 ? 0.0 : exp2(float(late) / 40.0 - 18.0);
        float limit = max(best.distance * (1.0 - slack) - ROUNDED, 0.0);  // for a box to be visited
        limit *= limit;

        if (late == -EXACT_ROUNDS && guess != 0u) {  // going up tests half as many boxes as going down
            for (int tier = 0; guess >> tier > 1u; tier++) {
                waiting |= uint(from_box(box_of(tree, guess >> tier ^ 1u), point) < limit) << tier;
            }
            node = next_waiting(guess, waiting);
        }

        leaf = 0u;  // finding one first keeps neighbouring invocations in step
        for (int step = 0; step < ROUND_STEPS && leaf == 0u && node != 0u; step++) {
            bool descends = node < tree.y;
            uint child = descends ? 2u * node : node;
            float first = from_box(box_of(tree, child), point);
            float second = from_box(box_of(tree, child | uint(descends)), point);
            bool is_near = min(first, second) < limit;
            if (descends && is_near) {
                node = child + uint(second < first);
                waiting = waiting << 1 | uint(max(first, second) < limit);
            } else {
                leaf = is_near && node != best.leaf ? node : 0u;
                node = next_waiting(node, waiting);
            }
        }
    }
    return best;
}

// `last` is any earlier query of this mesh. If it was nearby, it saves half of the work.
Query query_near(uvec3 exposed, uvec3 whole, vec3 point, Query last) {
    Query found = nearest(exposed, point, last.leaf);
    float size = found.distance < ROUNDED ? 0.0 : found.distance;

    // No surface is nearer to a point than its distance. If two such balls overlap, they share a side.
    bool is_known = last.leaf != 0u && distance(point, last.point) < 0.9 * (size + abs(last.distance));
    bool is_inside = is_known && last.distance < 0.0;

    // A point may fall in the hairline gap between two parts that touch, so there two are tested.
    int tests = is_known ? 0 : exposed == whole ? 1 : 2;
    for (int i = 0; i < tests && !is_inside; i++) {
        vec3 aside = i == 0 ? vec3(0.13, 0.29, 0.19) : vec3(-0.31, 0.11, -0.23);
        is_inside = winding_number(whole, point + size * aside) != 0;
    }
    return Query(point, is_inside ? -size : size, found.leaf);
}

struct Trees {
    uvec3 exposed, whole;
    uint guides;         // the first texel of a coarse grid of queries, which is centred on 0
    ivec3 guide_counts;
    float guide_step;
};

// Starts from the invocation's last query, or from the nearest of the guides if that is nearer.
Query signed_distance(Trees trees, vec3 point, Query last) {
    vec3 middle = 0.5 * vec3(trees.guide_counts - 1);
    ivec3 at = ivec3(clamp(point / trees.guide_step + middle, vec3(0.0), 2.0 * middle) + 0.5);
    at = clamp(at, ivec3(0), trees.guide_counts - 1);  // in case the point is NaN
    uvec4 stored = fetch(mc_trees, trees.guides + uint((at.x * trees.guide_counts.y + at.y) * trees.guide_counts.z + at.z));
    Query guide = Query((vec3(at) - middle) * trees.guide_step, uintBitsToFloat(stored.x), stored.y);
    if (last.leaf == 0u || distance(point, guide.point) < distance(point, last.point)) last = guide;
    return query_near(trees.exposed, trees.whole, point, last);
}
