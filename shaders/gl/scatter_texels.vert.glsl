// Scatters into a volume without image stores, by drawing each entry as a point on its texel.

uniform ivec2 viewport;

in uvec4 place, entry;
flat out uvec4 entry_value;
flat out int slice;

void main() {
    entry_value = entry, slice = int(place.z);
    gl_Position = vec4((2.0 * vec2(place.xy) + 1.0) / vec2(viewport) - 1.0, 0.0, 1.0);
}
