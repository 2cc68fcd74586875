// Key, fill and sky lights turn with the camera. They are white, and add up to about 1 on a
// surface that faces the eye, so its colour matches the colour bar.

const vec3 KEY = normalize(vec3(-0.42, 0.56, 0.72));
const vec3 FILL = normalize(vec3(0.70, -0.20, 0.68));
const vec3 HALFWAY = normalize(KEY + vec3(0.0, 0.0, 1.0));

uniform vec2 outline;  // how much silhouettes are darkened (x) and brightened (y)

// Colours are sRGB, approximated by a gamma of 2.
vec3 lit(vec3 paint, vec3 normal) {
    float light = 0.80 * max(dot(normal, KEY), 0.0) + 0.20 * max(dot(normal, FILL), 0.0)
                + 0.24 + 0.07 * normal.y;
    float gloss = max(12.0 * dot(normal, HALFWAY) - 11.0, 0.0);
    gloss *= gloss;
    gloss *= gloss;  // close to a cosine's 48th power, with no pow()
    float edge_on = min(1.2 - 1.2 * abs(normal.z), 1.0);  // perspective tilts a silhouette's normal
    edge_on *= edge_on;
    vec2 edge = outline * vec2(edge_on, edge_on * edge_on);
    return sqrt(min(paint * paint * (min(light, 1.0) * (1.0 - edge.x)) + (0.24 * gloss + edge.y), 1.0));
}
