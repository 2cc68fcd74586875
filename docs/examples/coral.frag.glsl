#version 330 core
// A waxy coral, dark at its heart and pale at its tips.

uniform vec3 eye;

in vec3 world_position;
in vec3 world_normal;
out vec4 color;

void main() {
    vec3 normal = normalize(world_normal), to_eye = normalize(eye - world_position);
    vec3 to_light = normalize(to_eye + vec3(0.3, 0.9, 0.0));
    float reach = smoothstep(0.3, 0.95, length(world_position));
    vec3 albedo = mix(vec3(0.10, 0.005, 0.03), vec3(1.0, 0.42, 0.26), reach * reach);

    float wrapped = 0.5 + 0.5 * dot(normal, to_light);
    float gloss = pow(max(dot(normal, normalize(to_light + to_eye)), 0.0), 60.0);
    float rim = pow(1.0 - abs(dot(normal, to_eye)), 3.0);
    color = vec4(sqrt(albedo * wrapped * wrapped + reach * (0.3 * gloss + 0.12 * rim)), 1.0);
}
