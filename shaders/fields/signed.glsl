// Gives a depth to the solids of an unsigned distance, such as length(max(abs(p) - size, 0.0)).
//
// Shadertoy's rays stop where the distance is zero, so a region of zeros is a solid. Marching cubes
// needs negative values there, and true ones near the surface, or the solid would shrink.
// The pass declares mc_step, the spacing of the samples.

float mc_map(vec3 p);

const int MC_NEIGHBOURS = 6, MC_HALVINGS = 18;
const float MC_ON_THE_SURFACE = 1.0 / 1024.0;  // in steps

// Visits the point itself. At a zero it goes on to the neighbours, and then bisects the way out.
// One loop makes all these calls, since llvmpipe would run a second call for every sample.
float field(vec3 p) {
    vec3 spacing = mc_step, offset = vec3(0.0);
    vec3 way_out = vec3(0.0);  // the step to the neighbour that is furthest outside
    float rise = 0.0;          // that neighbour's distance
    float inner = 0.0, middle = MC_ON_THE_SURFACE, outer = 1.0;  // fractions of that step
    float found;
    int n;
    for (n = 0; n <= MC_NEIGHBOURS + MC_HALVINGS; n++) {
        found = mc_map(p + offset);
        if (n > MC_NEIGHBOURS) {
            if (found > 0.0) outer = middle; else inner = middle;
            middle = 0.5 * (inner + outer);
        } else if (found > rise) {
            rise = found;
            way_out = offset;
        }
        // The last of these holds wherever a signed distance is zero, and keeps that zero.
        if ((n == 0 && found != 0.0) || (n == MC_NEIGHBOURS && rise == 0.0) || outer == MC_ON_THE_SURFACE) break;
        vec3 axis = vec3(equal(ivec3(n >> 1), ivec3(0, 1, 2)));
        offset = n < MC_NEIGHBOURS ? ((n & 1) == 0 ? spacing : -spacing) * axis : middle * way_out;
    }
    float deep = max(spacing.x, max(spacing.y, spacing.z));
    float depth = rise * inner / (1.0 - inner);  // a line from there to `rise` is zero at the surface
    return n == 0 ? found : rise == 0.0 ? -deep : -depth;
}
