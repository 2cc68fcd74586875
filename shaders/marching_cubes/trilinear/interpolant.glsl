// The trilinear interpolant of one cell. A height is a sample's difference from the level, positive
// inside. Heights are doubles, as the tests multiply up to four and must detect ties at any scale.

#include "marching_cubes/vertex.glsl"

uniform uvec2 level_bits;

const double MAX_HEIGHT = 1e60lf;  // the height of a sample that has no finite value

// The four corners at z = 0 and those at z = 1, each in the order x + 2y.
struct Heights {
    dvec4 low, high;
};

// Converts a float's bits, since a driver's own conversion may flush denormals to zero.
double to_double(uint bits) {
    double denormal = double(bits & 0x7fffffu) * 1.401298464324817e-45lf;
    bool is_denormal = (bits & 0x7f800000u) == 0u;
    return is_denormal ? (int(bits) < 0 ? -denormal : denormal) : double(uintBitsToFloat(bits));
}

// `inside` comes from the sign words, so that rounding cannot make the height disagree with them.
double height_at(ivec3 at, bool inside) {
    ivec3 nearest = clamp(at, ivec3(0), sample_counts - 1);  // the padding decides nothing
    uint stored = sample_at(nearest);
    bool is_known = is_finite(stored) && (CLOSED == 0 || is_in_box(place_of(nearest)));
#ifdef NARROW_BAND
    is_known = is_known && is_evaluated(nearest, nearest);
#endif
    double value = SAMPLE_BITS == 32 ? to_double(stored) : double(stored);
    double size = is_known ? min(abs(value - packDouble2x32(level_bits)), MAX_HEIGHT) : MAX_HEIGHT;
    return inside ? size : -size;
}

dvec4 slice_heights(ivec3 at, uint signs) {
    return dvec4(
        height_at(at, (signs & 1u) != 0u), height_at(at + ivec3(1, 0, 0), (signs & 2u) != 0u),
        height_at(at + ivec3(0, 1, 0), (signs & 4u) != 0u), height_at(at + ivec3(1, 1, 0), (signs & 8u) != 0u)
    );
}

// Locates a cell's first sample in the texture.
ivec3 first_corner(uint word, uint place) {
    return word_origin(word) + ivec3(place, 0, 0) + grid_start;
}

Heights heights_from(ivec3 at, uint signs) {
    return Heights(slice_heights(at, signs), slice_heights(at + ivec3(0, 0, 1), signs >> 4));
}

// Rotates the axes: x becomes z, y becomes x, and z becomes y.
Heights rotated(Heights cell) {
    return Heights(dvec4(cell.low.xz, cell.high.xz), dvec4(cell.low.yw, cell.high.yw));
}

// If a slice's signs alternate, this is positive when its saddle has the sign of corners 0 and 3.
double saddle(dvec4 slice) {
    precise double difference = slice.x * slice.w - slice.y * slice.z;
    return difference;
}

// Returns saddle() of the slice at z, as the coefficients of 1, z and z squared.
dvec3 saddle_along_z(Heights cell) {
    precise dvec4 rise = cell.high - cell.low;
    precise dvec4 products = cell.low * rise.wzyx;
    precise double linear = (products.x + products.w) - (products.y + products.z);
    return dvec3(saddle(cell.low), linear, saddle(rise));
}

double discriminant(dvec3 quadratic) {
    precise double result = quadratic.y * quadratic.y - 4.0lf * quadratic.x * quadratic.z;
    return result;
}

double greatest(dvec4 values) {
    return max(max(values.x, values.y), max(values.z, values.w));
}
