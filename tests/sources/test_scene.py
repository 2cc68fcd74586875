from pathlib import Path

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.core.resources import built_in_scenes
from mcubes_gpu.sources.base import Parameter
from mcubes_gpu.sources.scene import read_scene
from tests import oracle

BALL = """// A ball, Ø as given.
// bounds -2 2
uniform float radius = 1.5;  // range 0 2
// uniform float unused = 1.0;
float field(vec3 p) {
    return length(p) - radius - time;
}
"""


@pytest.fixture
def scene(tmp_path):
    def write(text, name="scene.glsl", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", built_in_scenes())
def test_each_built_in_scene_has_a_surface_that_closes(name):
    mesh = mc.extract(name, resolution=40, closed=True)
    assert len(mesh.faces) > 1000
    assert oracle.is_closed(mesh.faces)


def test_cayley_is_the_cubic():
    x, y, z = np.meshgrid(*[np.linspace(-1, 1, 30)] * 3, indexing="ij")
    expected = oracle.crossings(1 - 16 * x * y * z - 4 * (x * x + y * y + z * z), 0) * 2 / 29 - 1
    oracle.assert_same_points(mc.extract("cayley", resolution=30).vertices, expected, 1e-4)


def test_a_scene_gives_its_bounds_and_parameters(scene):
    path = scene(BALL)
    assert read_scene(path).parameters == {"radius": Parameter(1.5, (0, 2))}
    assert mc.extract(path, resolution=33).vertices.max() == pytest.approx(1.5, abs=1e-3)
    changed = mc.extract(str(path), resolution=33, params={"radius": 0.5}, time=0.25)
    assert changed.vertices.max() == pytest.approx(0.75, abs=1e-3)
    with pytest.raises(mc.Error, match="Did you mean radius"):
        mc.extract(path, params={"raduis": 1})


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (BALL.replace("\n", "\r\n"), "utf-8-sig"),
        (BALL.replace("\n", "\r"), "cp1252"),
        ("#version 330\nuniform float time;\n" + BALL, "utf-8"),
        (BALL.replace("= 1.5;", "=\t3. / 2.f ;").replace("-2 2", "-2.0, 2.0").rstrip(), "utf-8"),
    ],
)
def test_a_scene_as_people_save_it_is_the_same_scene(scene, text, encoding):
    found = mc.extract(scene(text, "Other.GLSL", encoding), resolution=12)
    oracle.assert_same_mesh(found, mc.extract(scene(BALL), resolution=12))


@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        ("sd_sphere(p, 0.7)", 4 / 3 * np.pi * 0.7**3),
        ("sd_box(vec3(rotate(p.xy, 0.5), p.z), vec3(0.6, 0.5, 0.4))", 0.96),
        ("sd_cylinder(p, 0.5, 0.7)", np.pi * 0.25 * 1.4),
        ("sd_torus(p, 0.6, 0.3)", 2 * np.pi**2 * 0.6 * 0.09),
        ("sd_capsule(p, vec3(-0.5, 0, 0), vec3(0.5, 0, 0), 0.4)", np.pi * 0.16 * (1 + 1.6 / 3)),
        ("smooth_subtract(sd_sphere(p, 0.8), p.z, 0.0)", 2 / 3 * np.pi * 0.8**3),
    ],
)
def test_the_helper_shapes_have_their_volumes(scene, shape, volume):
    path = scene(f'#include "shapes.glsl"\nfloat field(vec3 p) {{ return {shape}; }}')
    assert mc.extract(path, resolution=80).volume == pytest.approx(volume, rel=0.01)


def test_a_glsl_error_names_the_users_file_and_line(scene):
    broken = '#include "shapes.glsl"\n/* two\nlines */\nfloat field(vec3 p) {\n  return oops;\n}'
    with pytest.raises(mc.Error, match=r"scene\.glsl:5: .*oops"):
        mc.extract(scene(broken))
    scene("\nfloat helper() { return oops; }", "part.glsl")
    with pytest.raises(mc.Error, match=r"part\.glsl:2: "):
        mc.extract(scene('#include "part.glsl"\n' + BALL))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "does not define float field"),
        (BALL.replace("-2 2", "2 -2"), r"scene\.glsl:2: write bounds"),
        (BALL.replace("0 2", "7"), r"scene\.glsl:3: write a range"),
        ('#include "gone.glsl"\n' + BALL, r"scene\.glsl:1: cannot find 'gone\.glsl'"),
    ],
)
def test_a_bad_scene_is_named(scene, text, message):
    with pytest.raises(mc.Error, match=message):
        mc.extract(scene(text))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("caley", "Did you mean cayley"),
        ("teapot", "The scenes are cayley"),
        ("1 + 2", "formula in x, y, z"),
        ("scans/x.nii.gz", "does not exist"),
        (Path("cayley"), "does not exist"),
    ],
)
def test_an_unknown_source_gets_a_suggestion(source, message):
    with pytest.raises(mc.Error, match=message):
        mc.extract(source)
