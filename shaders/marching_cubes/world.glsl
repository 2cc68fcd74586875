// Places points of the grid in the world.
//
// Defines: UNEVEN is 1 if the grid's layers are at uneven steps, or its slices across x are moved
// sideways. Each layer then has two rows in a table, which marching_cubes/placement.py fills.

#include "samples/samples.glsl"
#include "marching_cubes/cut.glsl"

uniform ivec3 texture_start;  // the texture's first sample, in the whole source
uniform vec3 world_origin;
uniform mat3 normal_to_world;

struct Vertex {
    vec3 position, normal;
    bool is_cap;  // whether the end of the domain placed it, and not the level
};

// Scales a vector so that its squared length can neither overflow nor underflow.
vec3 rescaled(vec3 vector) {
    vec3 size = abs(vector);
    precise vec3 result = vector / max(size.x, max(size.y, size.z));
    return result;
}

#if UNEVEN

uniform sampler2D layers;
uniform ivec3 first_layers;  // where each axis's layers start in the table

// Returns a row for each of the three layers through a sample.
mat3x4 layer_rows(ivec3 at, uint row) {
    uvec3 index = 2u * uvec3(first_layers + texture_start + at) + row;
    return mat3x4(
        texelFetch(layers, array_texel(index.x), 0), texelFetch(layers, array_texel(index.y), 0),
        texelFetch(layers, array_texel(index.z), 0)
    );
}

// Returns three vectors that add up to a sample's position.
mat3 position_terms(ivec3 at) {
    return mat3(layer_rows(at, 0u));
}

// Returns the least distance from a vertex to a sample, as a share of the cell that starts at `at`.
vec3 margins_at(ivec3 at) {
    return transpose(layer_rows(at, 0u))[3];
}

// These are measured in the grid's mean steps. `drift` is the slices' sideways move over such a step.
struct Steps {
    vec3 before, after;
    vec2 drift;
};

Steps steps_at(ivec3 at) {
    mat3x4 rows = layer_rows(at, 1u);
    return Steps(transpose(rows)[0], transpose(rows)[1], rows[0].zw);
}

// Returns the point `offset` cells from the sample `at`. `gradient` is the rise over that cell.
Vertex placed(ivec3 at, vec3 offset, vec3 gradient) {
    ivec3 next = at + ivec3(sign(offset));
    mat3 terms = position_terms(at);
    precise vec3 position = (terms[0] + terms[1] + terms[2]) + (position_terms(next) - terms) * abs(offset);

    Steps steps = steps_at(at);
    precise vec3 slope = rescaled(gradient / steps.after);
    slope.x -= dot(slope.yz, mix(steps.drift, steps_at(next).drift, abs(offset.x)));
    precise vec3 normal = normalize(normal_to_world * slope);
    return Vertex(position, normal, false);
}

// Returns a sample's place, as cut.glsl measures it.
vec3 place_of(ivec3 at) {
    mat3 terms = position_terms(at);
    precise vec3 place = (terms[0] + terms[1] + terms[2]) - world_origin;
    return place;
}

#else

uniform mat3 to_world;
uniform vec3 edge_margin;

vec3 margins_at(ivec3 at) {
    return edge_margin;
}

Vertex placed(ivec3 at, vec3 offset, vec3 gradient) {
    precise vec3 position = (world_origin + to_world * vec3(texture_start + at)) + to_world * offset;
    precise vec3 normal = normalize(normal_to_world * gradient);
    return Vertex(position, normal, false);
}

vec3 place_of(ivec3 at) {
    precise vec3 place = to_world * vec3(texture_start + at);
    return place;
}

#endif

// Transforms the point `offset` cells from the sample `at`, and its gradient, to world space.
Vertex world_vertex(ivec3 at, vec3 offset, vec3 gradient) {
    Vertex vertex = placed(at, offset, gradient);
#if CUT && !CLOSED
    precise vec3 place = vertex.position - world_origin;
    if (!is_in_box(place)) {
        precise vec3 on_box = vertex.position + slide_to_box(place, vertex.normal);
        return Vertex(on_box, vertex.normal, true);
    }
#endif
    return vertex;
}
