"""Scenes as strings, and their int, bool and vector parameters."""

import numpy as np
import pytest
from pyglm import glm

import mcubes_gpu as mc
from mcubes_gpu.fields.scene import parse_scene

SCENE = """// bounds -2 2
#include "shapes.glsl"
#define STEPS 2
uniform vec3 centre = vec3(0.5, -1.0 / 4.0, 0);  // range -1 1
uniform vec2 stretch = vec2(1.0);
uniform int tenths = 2 * STEPS + 1;  // range 1 9
uniform bool twice = false;

float field(vec3 p) {
    return sd_sphere((p - centre) / vec3(stretch, 1.0), float(twice ? 2 * tenths : tenths) / 10.0);
}"""


def box(mesh):
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    return pytest.approx([*(low + high) / 2, *(high - low) / 2], abs=0.01)


def test_a_scene_may_be_a_string_with_its_notes_and_includes():
    assert box(mc.extract(SCENE, resolution=65)) == [0.5, -0.25, 0, 0.5, 0.5, 0.5]


def test_a_strings_errors_give_its_line():
    with pytest.raises(mc.Error, match=r"^scene:3: .*radius"):
        mc.extract("\nfloat field(vec3 p) {\n    return length(p) - radius; }")
    with pytest.raises(mc.Error, match="scene does not define float field"):
        mc.extract("float feild(vec3 p) { return p.x; }")


def test_each_kind_can_be_set_and_changed():
    given = {"centre": np.array([0, 0, 1]), "stretch": glm.vec2(2, 1), "tenths": 3.0, "twice": True}
    with mc.Isosurface(SCENE, resolution=65, params=given) as surface:
        assert surface.params == {
            "centre": (0, 0, 1),
            "stretch": (2, 1),
            "tenths": 3,
            "twice": True,
        }
        assert box(surface.mesh()) == [0, 0, 1, 1.2, 0.6, 0.6]
        surface.params |= {"centre": (moving := [0, 1, 0]), "twice": 0}
        assert box(surface.mesh()) == [0, 1, 0, 0.6, 0.3, 0.3]
        moving[1] = -1
        assert box(surface.mesh()) == [0, -1, 0, 0.6, 0.3, 0.3]


@pytest.mark.parametrize("centre", ["0,-1,1", "0 -1 1", "vec3(0, -1, 1)", "[0., −1, 1]"])
def test_flags_set_them_and_info_lists_them(command, centre):
    given = [f"centre={centre}", "tenths=2", "twice=True"]
    flags = [word for one in given for word in ("--param", one)]
    assert command("export", SCENE, *flags, "--resolution", 65, "-o", "a.obj")[0] == 0
    with open("a.obj") as file:
        vertices = np.array([row.split()[1:] for row in file if row.startswith("v ")], float)
    assert box(mc.Mesh(vertices, None, None)) == [0, -1, 1, 0.4, 0.4, 0.4]
    listed = "vec3 centre = 0.5,-0.25,0 (-1 to 1), vec2 stretch = 1,1, int tenths = 5 (1 to 9), "
    assert listed + "bool twice = false" in command("info", SCENE)[1]


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        *[("centre", one, "3 finite numbers") for one in (1, (1, 2), (0, 0, np.nan), "abc", None)],
        *[("tenths", one, "a whole number") for one in (2.5, 2**31, "3", (1, 2))],
        *[("twice", one, "true or false") for one in (2, "false")],
    ],
)
def test_a_value_of_another_kind_is_refused(name, value, words):
    with pytest.raises(mc.Error, match=f"The parameter {name} must be {words}"):
        mc.extract(SCENE, params={name: value})


@pytest.mark.parametrize(
    ("declaration", "default"),
    [
        ("uniform vec3 u = normalize(vec3(3, 4, 0));", (0.6, 0.8, 0)),
        ("uniform vec2 u = vec2(1 / 2, 1);", (0, 1)),
        ("uniform vec2 u = clamp(vec3(-1, .1, 3), 0., 2.).zy * mat2(1, 0, 1, 1);", (2, 2.1)),
        ("uniform int u = -7 / 2 * 2;", -6),
        ("const int N = 7 / 2; uniform int u = max(N * 3, 010) / 2;", 4),
        ("uniform bool u = 1 < 2 && !false;", True),
        ("uniform float u = clamp(.5, 0., 1.);", 0.5),
        ("uniform float u = 1 / 2;", 0.5),
        ("uniform float u = mix(1.f, 3., smoothstep(0., 2., 1.)) + mod(-1., 4.) + 1e-01;", 5.1),
        ("uniform float a = min(1., 2.), u = degrees(atan(1., -1.));", 135),
        ("const vec2 A = vec2(1), B = A + vec2(2, 3); uniform float u = length(B) + B[0];", 8),
        ("#define BIG 2\nuniform float u = BIG > 1 ? fract(1.25) : float(BIG);", 0.25),
    ],
)
def test_a_default_may_be_a_constant_expression(declaration, default):
    scene = f"{declaration} float field(vec3 p) {{ return p.x; }}"
    assert parse_scene(scene).parameters["u"].default == pytest.approx(default)


def test_such_a_parameter_starts_at_its_default_and_can_be_set():
    scene = "uniform float r = clamp(.5, 0., 1.); uniform vec3 c = normalize(vec3(0, 3, 4)) / 2.;"
    scene += "float field(vec3 p) { return length(p - c) - r; }"
    assert box(mc.extract(scene, resolution=41)) == [0, 0.3, 0.4, 0.5, 0.5, 0.5]
    given = {"r": 0.6, "c": (0, 0, 0)}
    assert box(mc.extract(scene, resolution=41, params=given)) == [0, 0, 0, 0.6, 0.6, 0.6]


def test_a_default_that_only_the_compiler_knows_is_left_to_it():
    scene = "#define TWICE(x) (2. * x)\nuniform float u = TWICE(.3);"
    scene += "float field(vec3 p) { return length(p) - u; }"
    with pytest.warns(UserWarning, match="u is ignored: .* only the compiler .* at scene:2"):
        assert box(mc.extract(scene, resolution=33, params={"u": 1})) == [0, 0, 0, 0.6, 0.6, 0.6]


def test_with_no_default_they_start_at_zero():
    scene = "uniform vec2 a, b = vec2(1, 2); uniform int n; uniform bool on;"
    found = parse_scene(scene + "float field(vec3 p) { return p.x; }").parameters
    assert [one.default for one in found.values()] == [(0, 0), (1, 2), 0, False]
