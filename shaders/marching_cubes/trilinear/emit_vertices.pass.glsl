// Writes the ambiguous cells' inner vertices: a ring around a tunnel, or a long loop's centre.

#include "parallel/range.glsl"
#include "marching_cubes/trilinear/cell.glsl"
#include "marching_cubes/trilinear/interpolant.glsl"

uniform uint edge_vertices;  // the number of vertices on edges, which come first

OUTPUT vec4 positions[3];
OUTPUT vec4 normals[3];
OUTPUT uvec4 firsts[4];    // a scatter: each cell's first vertex stores its index

vec4 gradient_and_height(vec4 low, vec4 high, vec3 p) {
    precise vec4 slice = mix(low, high, p.z), rise = high - low;
    precise vec2 row = mix(slice.xy, slice.zw, p.y), column = mix(slice.xz, slice.yw, p.x);
    precise vec2 row_rise = mix(rise.xy, rise.zw, p.y);
    precise vec3 gradient = vec3(row.y - row.x, column.y - column.x, mix(row_rise.x, row_rise.y, p.x));
    precise float height = mix(row.x, row.y, p.x);
    return vec4(gradient, height);
}

// Returns the two values of z at which the slice's saddle is on the surface.
vec2 saddle_crossings(Heights cell) {
    dvec3 quadratic = saddle_along_z(cell);
    double divisor = 2.0lf * (quadratic.z == 0.0lf ? 1.0lf : quadratic.z);
    float middle = float(clamp(-quadratic.y / divisor, 0.0lf, 1.0lf));
    return middle + vec2(-1.0, 1.0) * sqrt(float(clamp(discriminant(quadratic) / (divisor * divisor), 0.0lf, 1.0lf)));
}

// The crossings bound a box. Six of its edges lie in the surface, round the tunnel (Grosso 2016).
vec3 ring_vertex(Heights cell, uint corner, vec3 margins) {
    vec2 x = saddle_crossings(rotated(cell)), y = saddle_crossings(rotated(rotated(cell))), z = saddle_crossings(cell);
    vec3 low = clamp(vec3(x.x, y.x, z.x), margins, 1.0 - 2.0 * margins);
    vec3 high = clamp(vec3(x.y, y.y, z.y), low + margins, 1.0 - margins);
    return mix(low, high, notEqual(uvec3(corner) & uvec3(1u, 2u, 4u), uvec3(0u)));
}

// Moves the mean of a loop's vertices onto the surface by Newton's method. `edges` masks the loop.
vec3 middle_vertex(vec4 low, vec4 high, uint edges, vec3 margins) {
    float heights[8] = float[](low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
    precise vec3 p = vec3(0.0);
    for (int edge = 0; edge < 24; edge++) {
        int start = edge & 7, end = start | 1 << (edge >> 3);
        vec3 from = vec3(ivec3(start) >> ivec3(0, 1, 2) & 1), to = vec3(ivec3(end) >> ivec3(0, 1, 2) & 1);
        float t = abs(heights[start]) / max(abs(heights[start] - heights[end]), 1e-30);
        if (start != end && (edges >> edge & 1u) != 0u) p += mix(from, to, t) / float(bitCount(edges));
    }
    vec3 least = max(0.5 * p, margins), most = min(0.5 + 0.5 * p, 1.0 - margins);
    for (int step = 0; step < 4; step++) {
        vec4 slope = gradient_and_height(low, high, p);
        float damped = dot(slope.xyz, slope.xyz) + 4.0 * abs(slope.w) + 1e-30;  // for a nearby saddle
        p = min(max(p - slope.xyz * slope.w / damped, least), most);
    }
    return max(p, margins);
}

Vertex inner_vertex(uint number, uvec2 found, out uvec4 first) {
    first = uvec4(found.y == 0u ? found.x : NOWHERE, edge_vertices + number, 0u, 0u);
    Cell cell = decided_cell(found.x);
    uvec2 recipe = fetch(pattern_rows, cell.first_row + cell.triangles + found.y).xy;
    ivec3 at = first_corner(cell.word, cell.place);
    Heights heights = heights_from(at, cell.signs);

    // Scale to floats in [-1, 1]. A height that is not finite counts as the largest finite one.
    dvec4 a = abs(heights.low), b = abs(heights.high);
    double scale = max(greatest(max(a * (1.0lf - step(MAX_HEIGHT, a)), b * (1.0lf - step(MAX_HEIGHT, b)))), 1e-60lf);
    vec4 low = vec4(clamp(heights.low / scale, -1.0lf, 1.0lf)), high = vec4(clamp(heights.high / scale, -1.0lf, 1.0lf));

    vec3 margins = margins_at(at);
    vec3 p = recipe.x == 0u ? ring_vertex(heights, recipe.y, margins) : middle_vertex(low, high, recipe.x, margins);
    vec3 gradient = -gradient_and_height(low, high, p).xyz;
    Vertex vertex = world_vertex(at, p, dot(gradient, gradient) > 0.0 ? rescaled(gradient) : vec3(1.0));
#if CUT && CLOSED
    vertex.position += move_to_box(vertex.position - world_origin);
#endif
    return vertex;
}

void run(uint index) {
    uvec4 numbers = output_numbers(index);
    uvec2 found[4] = hp_traverse(numbers);
    Vertex four[4];
    for (int i = 0; i < 4; i++) four[i] = inner_vertex(numbers[i], found[i], firsts[i]);
    positions = packed_rows(four[0].position, four[1].position, four[2].position, four[3].position);
    normals = packed_rows(four[0].normal, four[1].normal, four[2].normal, four[3].normal);
}
