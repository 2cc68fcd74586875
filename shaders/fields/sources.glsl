// The meshes and the volumes that a field takes as parameters. See sources/operands.py.
//
// Defines: MC_UNEVEN is 1 if any grid has layers, and then every grid has a table of them.

#include "proximity/distance.glsl"

// A user's code follows, and may use these names for itself.
#define MeshSource mc_MeshSource
#define VolumeSource mc_VolumeSource
#define Layers mc_Layers
#define number_at mc_number_at
#define blend_at mc_blend_at
#define index_among mc_index_among
#define slide_at mc_slide_at
#define within mc_within

// Each of these defines the function that the user's code has declared as `prototype`.
#define MC_MESH(prototype, given, last) uniform mc_MeshSource given; mc_Query last = mc_Query(vec3(0.0), 0.0, 0u); prototype { return mc_distance(given, mc_p, last); }
#define MC_VOLUME(prototype, given) uniform mc_VolumeSource given; prototype { return mc_value(given, mc_p); }

ARRAY(r32ui) mc_numbers;  // the volumes' samples and the grids' layers, as floats

// A grid's table has its places along i, j and k, and then its slides in i and in j.
struct Layers {
    int first;
    ivec3 counts;
};

struct MeshSource {
    mat4 frame;  // takes a position from the centre to the trees' coordinates
    float scale;
    Trees trees;
};

struct VolumeSource {
    mat4 frame;  // takes a position from the centre to even indices
    Layers layers;
    ivec3 start, size;  // the block of samples that is at hand
    int first;
    uint beyond;  // the bits of the value outside the volume
};

uniform vec3 mc_centre;  // of the field's own grid
uniform mat4 mc_frame;   // takes that grid's even indices to a position from its centre
uniform Layers mc_layers;

// The point that is being evaluated, and its position from the centre. Far from the origin, only
// the second is precise.
vec3 mc_point, mc_from_centre;

float number_at(int index) {
    return uintBitsToFloat(fetch(mc_numbers, uint(index)).x);
}

float blend_at(int first, int count, float index) {
    int below = clamp(int(index), 0, count - 2);
    return mix(number_at(first + below), number_at(first + below + 1), index - float(below));
}

float index_among(int first, int count, float place) {
    int below = 0;
    for (int stride = 1 << findMSB(count); stride > 0; stride >>= 1) {
        int next = min(below + stride, count - 2);
        below = number_at(first + next) <= place ? next : below;
    }
    float low = number_at(first + below);
    return float(below) + (place - low) / (number_at(first + below + 1) - low);
}

vec3 slide_at(Layers layers, float k) {
    int count = layers.counts.z, first = layers.first + layers.counts.x + layers.counts.y + count;
    return vec3(blend_at(first, count, k), blend_at(first + count, count, k), 0.0);
}

vec3 mc_point_from_centre(vec3 position) {
    precise vec3 point = mc_centre + position;
    mc_from_centre = position;
    return mc_point = point;
}

vec3 mc_point_of_sample(vec3 index) {
#if MC_UNEVEN
    int first = mc_layers.first;
    ivec3 counts = mc_layers.counts;
    index = slide_at(mc_layers, index.z) + vec3(
        blend_at(first, counts.x, index.x),
        blend_at(first + counts.x, counts.y, index.y),
        blend_at(first + counts.x + counts.y, counts.z, index.z)
    );
#endif
    return mc_point_from_centre((mc_frame * vec4(index, 1.0)).xyz);
}

vec3 within(mat4 frame, vec3 point) {
    precise vec3 position = (point - mc_point) + mc_from_centre;
    return (frame * vec4(position, 1.0)).xyz;
}

float mc_distance(MeshSource mesh, vec3 point, inout Query last) {
    last = signed_distance(mesh.trees, within(mesh.frame, point), last);
    return mesh.scale * last.distance;
}

float mc_value(VolumeSource volume, vec3 point) {
    vec3 index = within(volume.frame, point);
    ivec3 counts = volume.layers.counts;
#if MC_UNEVEN
    int first = volume.layers.first;
    index.z = index_among(first + counts.x + counts.y, counts.z, index.z);
    index -= slide_at(volume.layers, index.z);
    index.xy = vec2(index_among(first, counts.x, index.x), index_among(first + counts.x, counts.y, index.y));
#endif
    // A point that is on a sample but for rounding takes exactly its value, and no neighbour's NaN.
    vec3 rounding = 1e-3 + 5e-7 * vec3(counts), whole = round(index);
    index = mix(index, whole, lessThan(abs(index - whole), rounding));
    bool is_within = all(equal(index, clamp(index, vec3(0.0), vec3(counts - 1))));

    vec3 shares = fract(index);
    ivec3 strides = ivec3(volume.size.y * volume.size.z, volume.size.z, 1);
    ivec3 low = strides * clamp(ivec3(floor(index)) - volume.start, ivec3(0), volume.size - 1);
    ivec3 high = strides * clamp(ivec3(ceil(index)) - volume.start, ivec3(0), volume.size - 1);
    ivec4 rows = volume.first + ivec4(low.xx, high.xx) + ivec2(low.y, high.y).xyxy;
    vec4 near, far;
    for (int i = 0; i < 4; i++) near[i] = number_at(rows[i] + low.z), far[i] = number_at(rows[i] + high.z);
    vec4 along_k = shares.z > 0.0 ? mix(near, far, shares.z) : near;
    vec2 along_j = shares.y > 0.0 ? mix(along_k.xz, along_k.yw, shares.y) : along_k.xz;
    float value = shares.x > 0.0 ? mix(along_j.x, along_j.y, shares.x) : along_j.x;
    return is_within ? value : uintBitsToFloat(volume.beyond);
}
