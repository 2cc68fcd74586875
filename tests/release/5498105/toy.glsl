// A Shadertoy shader, as release 5498105 read it. Never edit this folder.
// bounds -2 2
precision highp float;

uniform float size = 0.9;  // range 0.5 1.5

struct Hit { float material; float dist; };

float field(vec3 p) { return length(max(abs(p) - size, 0.0)) - 0.1; }

Hit map(vec3 p, float t, out vec3 albedo) {
    float sample;
    sample += texture(iChannel0, p.xy).r + iMouse.x + float(iFrame);
    albedo = vec3(1.0, 0.5, 0.2);
    vec3 centre = vec3(0.0, 0.9 + 0.3 * sin(iTime), 0.2 * t);
    float ball = length(p - centre) - 0.4 * iResolution.x / iResolution.y;
    return Hit(7.0, min(field(p), ball) + sample);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec3 albedo, ray = normalize(vec3((2.0 * fragCoord - iResolution.xy) / iResolution.y, -2.0));
    float depth = 0.0;
    for (int n = 0; n < 64; n++) depth += map(vec3(0.0, 0.0, 5.0) + depth * ray, iTime, albedo).dist;
    fragColor = vec4(albedo * exp(-0.1 * depth) + dFdx(depth), 1.0);
}
