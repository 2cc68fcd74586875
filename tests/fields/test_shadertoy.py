"""Shaders in the manners of Shadertoy's authors. Each is a ball whose radius is known."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.fields.scene import parse_scene
from mcubes_gpu.gl import compose
from tests.gl.test_shaders import assert_valid

MAIN = """
void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 uv = (2.0 * pixel - iResolution.xy) / iResolution.y;
    if (fwidth(uv.x) > 1.0) discard;
    colour = texture(iChannel0, uv, -1.0) + from_the_common_tab(iTime);
}"""
BALL = "float map(vec3 p) { return length(p) - 0.5; }"
MANNERS = {
    "plain": BALL,
    "a vector": "vec2 map(in vec3 p) { return vec2(length(p) - .5, 7.); }",
    "a prototype": "vec4 map(const in highp vec3);\nvec4 map(const in highp vec3 p)\n"
    "{ return vec4(length(p) - .5, p); }",
    "a struct": "struct Hit { int id; float distortion, t, d; };\n"
    "Hit map(vec3 p) { return Hit(1, 9., 9., length(p) - .5); }",
    "a macro": "#define map(p) (length(p) - R)\n#define R .5",
    "another name": "float scene(vec3 p) { return length(p) - .5; }\n#define map scene",
    "overloads": "float map(float v, float a, float b) { return mix(a, b, v); }\n"
    "float map(vec3 p, out int id) { id = 1; return length(p); }\n"
    "float map(vec3 p) { int id; return map(p, id) - map(.5, 0., 1.); }",
    "results as arguments": "void map(vec3 p, out float d, out vec4 trap) { d = length(p) - .5; }",
    "time as an argument": "float map(vec3 p, float t) { return length(p) - t / 4.; }",
    "time as a macro": "#define time (iTime / 4.)\nfloat map(vec3 p) { return length(p) - time; }",
    "time as a global": "float time = iTime / 4.;\nfloat map(vec3 p) { return length(p) - time; }",
    "time as a function": "float time() { return iGlobalTime; }\n"
    "float map(vec3 p) { return length(p) - time() / 4.; }",
    "our time": "#include <shapes.glsl>\nfloat map(vec3 p) { return sd_sphere(p, time / 4.); }",
    "our names": "float sd_sphere(vec3 p) { return length(p); }\n"
    "float field(vec3 p) { return sd_sphere(p); }\n"
    "const float run = .1, mc_low = .1, MC_LISTED = .1, fetch = .1, OUTPUT = .1;\n"
    "float map(vec3 p) { return field(p) - run - mc_low - MC_LISTED - fetch - OUTPUT; }",
    "desktop keywords": "float noise1(vec2 p) { return 0.; }\n"
    "float map(vec3 sample) { float buffer = .25, shared = .25; "
    "return length(sample) - buffer - shared + noise1(sample.xy); }",
    "every input": "float map(vec3 p) { float z = iMouse.x / iResolution.x + float(iFrame)\n"
    "+ iChannelTime[1] + 0. * (iDate.w / iTimeDelta / iFrameRate / iSampleRate / gl_FragCoord.x\n"
    "/ iChannelResolution[3].x / fwidth(p.x) / dFdx(p).x / dFdy(p.xy).y);\n"
    "return length(p) - .5 + z; }",
    "channels": "float tri(sampler2D c, vec3 p) { return texture2D(c, p.xy).x; }\n"
    "float sky(samplerCube c, vec3 p) { return texture(c, p).x + textureLod(c, p, 0.).y; }\n"
    "float map(vec3 p) { return length(p) - .5 + tri(iChannel0, p) + sky(iChannel0, p)\n"
    "+ texelFetch(iChannel3, ivec2(p) % textureSize(iChannel1, 0), 0).x; }",
    "its own texture()": "float texture(vec3 p) { return .5; }\n"
    "float map(vec3 p) { return length(p) - texture(p); }",
    "a port": "#version 300 es\n#extension GL_OES_standard_derivatives : enable\n"
    "precision highp float;\nuniform vec3 iResolution; uniform float iTime, u_unused;\n"
    "uniform sampler2D iChannel0;\nin vec2 uv;\nlayout(location = 0) out vec4 colour;\n"
    "float map(vec3 p) { return length(p) - iTime / 4. + iMouse.x / iResolution.x; }\n"
    "void main() { colour = vec4(map(uv.xyy)); }",
    "golfed": "#define V vec3\n#define F float\nF g;F map(V p){V q,r=p;F d;"
    "for(F i;i++<5.;)d+=.1;return length(r+q)-d+g;}",
    "a global that map changes": "float nearest = 9., calls, pair[2] = float[](0., 0.);\n"
    "float map(vec3 p) { nearest = min(nearest, length(p));\n"
    "return nearest - .5 + calls++ + pair[1]++; }",
    "a global array with no value": "const int N = 2; float seen[N]; highp vec2[2] a, b;\n"
    "float map(vec3 p) { return length(p) - .5 + seen[1]++ + a[0].y++ + b[1].x++; }",
    "a global struct with no value": "struct In { float v[2]; };\n#define T Out\n"
    "struct Out { In a, b[2]; lowp int n; } one; T two[2]; struct { float x; } lone;\n"
    "float map(vec3 p) { return length(p) - .5 + one.b[1].v[1]++ + float(two[1].n++) + lone.x++; }",
    "a global struct with a value": "struct S { float x; } s = S(.5);\n"
    "float map(vec3 p) { return length(p) - s.x++; }",
    "local arrays and structs": "struct S { float x; };\nfloat map(vec3 p) { float r = .5;\n"
    "for (int i; i < 3; i++) { float a[2], b; S s; struct L { S s; } l;\n"
    "r += a[int(p.x > 0.)]++ + b++ + s.x++ + l.s.x++; } return length(p) - r; }",
    "the site's macro": "#ifdef HW_PERFORMANCE\n#define R .5\n#else\n#define R .7\n#endif\n"
    "float map(vec3 p) { return length(p) - R + float(HW_PERFORMANCE); }",
    "its own value of that": "#define HW_PERFORMANCE 1\n"
    "float map(vec3 p) { return length(p) - .5 * float(HW_PERFORMANCE); }",
    "joined tabs": "\ufefffloat r() { return .5; }\n\ufeff#define R r()\n"
    "\ufefffloat\xa0map(vec3 p) { return\u200b length(p) - R; }",
    "a global that map hides": "vec3 p; void set() { p = vec3(1); }\n" + BALL,
    "continued lines": "#define BALL(name, r) \\\n  float name(vec3 p) { \\\n"
    "return length(p) - r; }\n"
    "BALL(ball, .5)\nfloat unused() { return dFdx(1.); }\nfloat map(vec3 p) { return ball(p); }",
    "a loop in a macro": "#define REP(i, n) for (int i; i < n; i++)\n"
    "float map(vec3 p) { float r = 0.; REP(i, 2) REP(j, 2) r += .125; return length(p) - r; }",
    "pasted names": "#define SDF(name) float name(vec3 p)\n#define SHAPE(name) sd##name(p)\n"
    "float sdBall(vec3 p) { return length(p) - .5; }\nSDF(map) { return SHAPE(Ball); }",
    "WebGL's branch": "#ifdef GL_ES\n#define R .5\n#else\n#define R .7\n#endif\n"
    "float map(vec3 p) { return length(p) - R; }",
    "branches": "#define ZERO min(iFrame, 0)\n#if HW_PERFORMANCE == 0\nfloat map(vec3 p) {\n#else\n"
    "float map(vec3 p, int fine) {\n#endif\nfloat r = 0.; for (int i = ZERO; i < 5; i++) r += .1;\n"
    "return length(p) - r; }",
    "a field that was added": "float map(vec3 p) { return 9.; }\n"
    "float field(vec3 p) { return length(p) - iTime / 4.; }",
}

MOVING = {"a port", "a field that was added", *(name for name in MANNERS if "time" in name)}


def radii(shader, **options):
    return np.linalg.norm(mc.extract(shader, resolution=21, **options).vertices, axis=1)


@pytest.mark.filterwarnings("ignore:.*channels are black")
@pytest.mark.parametrize("manner", MANNERS)
def test_a_shader_is_a_scene_as_it_is(manner):
    found = radii(MANNERS[manner] + MAIN, time=2 * (manner in MOVING))
    assert len(found) > 300
    np.testing.assert_allclose(found, 0.5, atol=0.004)


@pytest.mark.filterwarnings("ignore:.*channels are black")
def test_what_they_become_is_valid_in_the_oldest_glsl(program):
    defines = {"READ_THROUGH_IMAGES": 0, "MC_BY_PLACE": 1, "OUTPUT": "flat out"}
    for shader in MANNERS.values():
        field = parse_scene(shader + MAIN).code
        code = compose(["sources/evaluate.pass.glsl", "gl/feedback.glsl"], 410, defines, field)
        assert_valid(program("glslangValidator"), "vert", code.text)


@pytest.mark.parametrize("options", [{"brick": 9}, {"lipschitz": 1}, {"sharp": True}])
def test_it_takes_a_scenes_options(options):
    found = radii(MANNERS["a global that map changes"], **options)
    assert len(found) > 300
    np.testing.assert_allclose(found, 0.5, atol=0.004)


def test_it_may_have_parameters_and_bounds():
    shader = "// bounds -4 4\nuniform float sample = 2., unused;\n"
    shader += "float map(vec3 p) { return length(p) - sample; }" + MAIN
    assert radii(shader).mean() == pytest.approx(2, abs=0.02)
    assert radii(shader, params={"sample": 3}).mean() == pytest.approx(3, abs=0.02)


def test_it_is_animated_only_if_its_map_is():
    with pytest.warns(UserWarning, match="--time is ignored"):
        radii("#define T iTime\n" + BALL + MAIN, time=1)


def test_a_scene_with_a_field_stays_what_it_was():
    scene = "float field(vec3 p) { return length(p) - 0.75; }\n"
    scene += "float map(vec3 p) { return field(p) + 0.25; }\nvoid mainImage(out vec4 c, vec2 p) {}"
    assert radii(scene).mean() == pytest.approx(0.75, abs=0.004)


@pytest.mark.parametrize(
    ("shader", "words"),
    [
        (
            "float map(vec3 p, float s, int n) { return length(p) - s / 2. + float(n); }",
            "s = 1, n = 0",
        ),
        (
            "float swell = 0.;\nfloat map(vec3 p) { return length(p) - .5 - swell; }\n"
            "void mainImage(out vec4 c, vec2 p) { swell = iTime; }",
            "only mainImage sets swell",
        ),
        (
            "vec2 map(vec3 p) { return vec2(length(p) - .5, 1); }\n"
            "void mainImage(out vec4 c, vec2 p) { c.x = map(vec3(p, 1)).y; }",
            r"the shader reads \.y",
        ),
        (
            "float bump(vec3 p) { return textureLod(iChannel1, p.xz, 0.).x; }\n"
            "float map(vec3 p) { return length(p) - .5 - bump(p); }" + MAIN,
            "It reads iChannel1, and",
        ),
        (
            "uniform highp sampler2D heights, unused;\n"
            "float map(vec3 p) { return length(p) - .5 - texture(heights, p.xz).x; }",
            "It reads heights, and",
        ),
    ],
)
def test_a_guess_is_warned_of(shader, words):
    with pytest.warns(UserWarning, match=words):
        assert radii(shader).mean() == pytest.approx(0.5, abs=0.004)


@pytest.mark.parametrize(
    ("shader", "words"),
    [
        (
            "#define A \\\n 1\n/*\n*/\nfloat map(vec3 p) {\n return common_tab(p); }",
            ":6: .*common_tab",
        ),
        (
            "float f(vec3 p) {\n return sample; }\nfloat map(vec3 p) { return f(p); }",
            ":2: .*[`'\"]sample",
        ),
        ("float r = .5\nfloat map(vec3 p) { return r; }", ":2: .*syntax"),
        ("float f() { return 1.;\nfloat map(vec3 p) { return f(); }", ":2: .*syntax"),
        ("\nvoid map(vec3 p) {}", ":2: map returns void"),
        ("float de(vec3 p) { return p.x; }", " does not define .* add a line: #define map de"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*channels are black")
def test_one_that_cannot_compile_gets_its_own_line_and_the_reason(tmp_path, shader, words):
    (path := tmp_path / "toy.glsl").write_text(shader + MAIN)
    with pytest.raises(mc.Error, match=re.escape(str(path)) + words):
        mc.extract(path)


@pytest.mark.parametrize(
    ("distance", "advice", "volume"),
    [
        ("length(p - vec3(0, 1, 9)) - 1.", "--bounds", 4.19),
        ("length(p) - 30.", "--bounds", 113_097),
        ("abs(length(p) - .5)", "--level", None),
        ("abs(length(p - 20.) - 2.)", "--bounds .* --level", None),
        ("2. - exp(-9. * dot(p, p))", "--level", None),
        ("max(length(p) - 3., 0.)", "--bounds", 113.1),
    ],
)
def test_with_no_surface_it_says_what_to_try_and_that_works(command, distance, advice, volume):
    Path("toy.glsl").write_text(f"float map(vec3 p) {{ return {distance}; }}{MAIN}")
    words = ["export", "toy.glsl", "--resolution", 48, "-o", "toy.stl"]
    status, _, errors = command(*words)
    found = re.search(rf"Try ({advice} [^,]*)(, or .*)?\. Nothing was written", errors)
    assert status == 1
    assert found, errors
    with pytest.warns(UserWarning, match=f"no surface .* Try {found[1]}"):
        mc.extract("toy.glsl", resolution=48)
    status, out, _ = command(*words, *found[1].split())
    assert status == 0
    assert ", watertight" in out
    if volume:
        assert float(re.search(r"volume ([\d,.e+]*\d)", out)[1].replace(",", "")) == pytest.approx(
            volume, rel=0.02
        )


def test_a_black_channel_is_named_where_it_leaves_no_surface(command):
    shader = "float map(vec3 p) { return texture(iChannel2, p).x + .5; }"
    assert (
        "It reads iChannel2, and channels are black" in command("render", shader, "-o", "a.png")[2]
    )
    assert "iChannel2, read as black" in command("info", shader)[1]


def test_pictures_stand_y_up_unless_told_otherwise(command):
    def shape(picture):
        rows, columns = np.nonzero(np.ptp(np.asarray(picture.convert("RGB")), axis=2) > 30)
        return "tall" if np.ptp(rows) > 2 * np.ptp(columns) else "wide"

    pillar = "float map(vec3 p) { return length(p * vec3(5, 1, 5)) - .9; }"
    small = {"size": (64, 64), "resolution": 32}
    assert shape(mc.render(pillar, **small)) == "tall"
    assert shape(mc.render(pillar, up="z", **small)) == "wide"
    assert shape(mc.render(pillar.replace("map", "field"), **small)) == "wide"
    flags = ["--size", "64x64", "--resolution", 32]
    assert command("render", pillar, *flags, "-o", "a.png")[0] == 0
    assert command("capture", pillar, *flags, "--frames", 1, "-o", ".")[0] == 0
    assert {shape(Image.open(name)) for name in ("a.png", "histopyramid-32x32x32.png")} == {"tall"}


DOT2 = "float dot2(vec3 v) { return dot(v, v); }\nfloat hash(vec3 p) { return fract(p.x); }\n"
MARCH = "void mainImage(out vec4 c, vec2 u) { for (int i; i < 9; i++) { %s } }"


@pytest.mark.parametrize(
    ("shader", "words"),
    [
        (MARCH % "c += dot2(c.xyz) + hash(c.xyz);", "no distance function"),
        ("float shade(vec3 n) { return n.y; }" + MAIN, "no distance function"),
        ("float map(vec2 p) { return length(p); }" + MAIN, "no distance function"),
        (MARCH % "c.w += map(c.xyz);", "Common tab"),
        (
            "vec2 f(vec3 p) { return p.xy; }\nfloat sdBall(vec3 p) { return p.x; }"
            + MARCH % "vec2 h = f(c.xyz); c.w += .5 * h.x;",
            "#define map f$",
        ),
    ],
)
def test_only_a_function_that_is_like_a_distance_is_suggested_as_map(shader, words):
    with pytest.raises(mc.Error, match=words):
        mc.extract(DOT2 + shader)


def test_the_distance_is_the_component_that_the_shader_differentiates():
    toy = """
    vec4 map(vec3 p) { return vec4(1., .5, 0., length(p) - .5); }
    void mainImage(out vec4 c, vec2 p) { c.x = map(vec3(p, .01)).w - map(vec3(p, 0.)).w; }
    """
    assert mc.extract(toy, resolution=32).volume == pytest.approx(np.pi / 6, rel=0.02)
