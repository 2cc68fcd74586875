// Proofs that two triangles are apart, for pairs that share no vertex, one, or an edge.
//
// A proof is a separating axis. The axis itself need not be exact, so only the projections onto it
// have a rounding error, and they must clear it by CLEARANCE. A pair that touches to within rounding
// therefore has no proof, and counts as crossing. The columns of a mat3 are a triangle's corners.

const float CLEARANCE = 2e-6;      // as a share of the pair's size
const float FOLD_COSINE = 0.9999;  // faces that close to within 0.8 degrees are folded flat

float least(vec3 values) {
    return min(min(values.x, values.y), values.z);
}

mat3 rolled(mat3 columns) {
    return mat3(columns[1], columns[2], columns[0]);
}

vec3 direction(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-37));
}

// Tests whether a dot product is surely positive, given one factor. The other is of size 1 or less.
bool clears(float product, vec3 factor) {
    return product > max(CLEARANCE * dot(abs(factor), vec3(1.0)), 1e-30);
}

bool separates(vec3 axis, mat3 a, mat3 b) {
    vec3 along_a = axis * a, along_b = axis * b;
    return clears(max(least(along_a) + least(-along_b), least(along_b) + least(-along_a)), axis);
}

// Takes triangles that share no vertex, with every coordinate between -1 and 1.
bool triangles_are_apart(mat3 a, mat3 b) {
    mat3 sides_a = rolled(a) - a, sides_b = rolled(b) - b;
    vec3 normal_a = cross(sides_a[0], sides_a[1]), normal_b = cross(sides_b[0], sides_b[1]);
    bool apart = separates(normal_a, a, b) || separates(normal_b, a, b);
    for (int i = 0; i < 3; i++) {  // these axes part triangles that lie in one plane
        apart = apart || separates(cross(normal_a, sides_a[i]), a, b);
        apart = apart || separates(cross(normal_b, sides_b[i]), a, b);
    }
    for (int turn = 0; turn < 3 && !apart; turn++) {
        for (int i = 0; i < 3; i++) apart = apart || separates(cross(sides_a[0], sides_b[i]), a, b);
        sides_a = rolled(sides_a);
    }
    return apart;
}

bool are_on_one_side(vec3 axis, mat4x3 points) {
    vec4 along = axis * points;
    return clears(max(min(least(along.xyz), along.w), min(least(-along.xyz), -along.w)), axis);
}

// Returns the axis midway between two unit vectors, which stays exact if they are nearly opposite.
vec3 bisector(vec3 a, vec3 b) {
    vec3 sum = a + b, difference = a - b;
    return sum - 0.25 * dot(sum, difference) * difference;
}

// Takes the unit directions of the triangles' sides from the one vertex that they share. The wedges
// are apart if a's sides and the opposites of b's lie on one side of a plane through that vertex.
bool wedges_are_apart(vec3 a1, vec3 a2, vec3 b1, vec3 b2) {
    mat4x3 points = mat4x3(a1, a2, -b1, -b2);
    bool apart = false;
    for (int i = 0; i < 4; i++) {
        vec3 first = points[i], second = points[(i + 1) % 4], third = points[(i + 2) % 4];
        apart = apart || are_on_one_side(cross(second - first, third - first), points);
        apart = apart || are_on_one_side(bisector(first, second), points);
        if (i < 2) apart = apart || are_on_one_side(bisector(first, third), points);
    }
    return apart;
}

// Takes the unit directions, from one end of a shared edge, of its other end and the faces' tips.
bool hinge_is_open(vec3 edge, vec3 tip_a, vec3 tip_b) {
    vec3 normal_a = cross(edge, tip_a), normal_b = cross(edge, tip_b);
    float size_a = length(normal_a), size_b = length(normal_b);
    return dot(normal_a, normal_b) < FOLD_COSINE * size_a * size_b - 0.1 * CLEARANCE * (size_a + size_b);
}
