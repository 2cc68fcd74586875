// Seven charges on Lissajous paths. The surface is where their potentials add up to 1.

uniform float radius = 0.22;  // range 0.05 0.3

float field(vec3 p) {
    float potential = 0.0;
    for (int ball = 1; ball <= 7; ball++) {
        vec3 pace = 0.4 + 0.6 * fract(float(ball) * vec3(0.82, 0.67, 0.55));
        vec3 away = p - 0.58 * sin(pace * time + float(ball) * vec3(2.4, 4.1, 0.9));
        potential += radius * radius / (dot(away, away) + 1e-6);
    }
    return inversesqrt(potential) - 1.0;
}
