"""Skipping samples on the user's promise: the dense mesh if it is true, and no cracks if not."""

import threading

import numpy as np
import pytest
import trimesh

import mcubes_gpu as mc
from mcubes_gpu.core import SHADERS
from mcubes_gpu.fields import glsl_field
from mcubes_gpu.gl import Code, Device
from mcubes_gpu.marching_cubes import MODE_NAMES, classifier
from mcubes_gpu.viewer.export import command_line
from tests.oracle import assert_same_mesh, assert_same_surface, in_order
from tests.surfaces import plan_of
from tests.viewer.conftest import Driven


def torus(x, y, z):
    return np.hypot(np.hypot(x, y) - 0.6, z) - 0.25


def speck(x, y, z):
    """At resolution 81 it holds one sample."""
    return np.sqrt((x - 0.5) ** 2 + (y + 0.25) ** 2 + (z - 0.975) ** 2) - 0.001


def waves(x, y, z):
    return np.sin(9 * x) + np.sin(11 * y * z) + z


# Each as a function and as a formula. The waves' slope reaches 19.
TORUS = [torus, "sqrt((sqrt(x^2 + y^2) - 0.6)^2 + z^2) - 0.25"]
SPECK = [speck, "sqrt((x - 0.5)^2 + (y + 0.25)^2 + (z - 0.975)^2) - 0.001"]
WAVES = [waves, "sin(9*x) + sin(11*y*z) + z"]
PLANE = [lambda x, y, z: (2 * x + 2 * y + z) / 3, "(2*x + 2*y + z) / 3"]


class Counting:
    def __init__(self, function):
        self._function, self.sizes, self.threads, self.reach = function, [], set(), 0

    def __call__(self, x, y, z):
        self.sizes.append(x.size)
        self.threads.add(threading.get_ident())
        self.reach = max(self.reach, np.abs([x, y, z]).max())
        return self._function(x, y, z)


@pytest.fixture(params=[0, 2**30], ids=["listed", "every word"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(classifier, "MIN_WORDS_TO_SKIP", request.param)


@pytest.mark.parametrize("source", [*TORUS, *PLANE])
@pytest.mark.parametrize(
    "options",
    [
        {"resolution": 97},
        {"resolution": (23, 70, 135), "level": 0.1, "closed": True},
        {"resolution": 75, "inside": "above", "closed": True, "brick": 22},
        {"resolution": 90, "level": -0.2, "brick": 31, "bounds": ((-1, -3, -1), (2, 1, 0.1))},
        {"resolution": 2},
    ],
)
def test_a_true_promise_gives_the_dense_mesh(source, options, either_way):
    assert_same_mesh(mc.extract(source, lipschitz=1, **options), mc.extract(source, **options))


@pytest.mark.parametrize("source", PLANE)
@pytest.mark.parametrize("brick", [None, 50])
def test_so_it_does_under_a_blur(source, brick):
    options = {"resolution": (150, 40, 40), "bounds": ((-4, -1, -1), (4, 1, 1)), "blur": 0.8}
    dense = mc.extract(source, brick=brick, **options)
    assert_same_mesh(mc.extract(source, lipschitz=1, brick=brick, **options), dense)


@pytest.mark.parametrize("source", SPECK)
@pytest.mark.parametrize("brick", [None, 24])
def test_the_smallest_speck_is_kept(source, brick):
    mesh = mc.extract(source, resolution=81, lipschitz=1, brick=brick)
    assert len(mesh.faces) == 8
    assert_same_surface(mesh, mc.extract(source, resolution=81))


@pytest.mark.parametrize("source", [lambda x, y, z: z + 0 * np.sqrt(x), "z + min(sqrt(x), 0)"])
def test_a_node_whose_centre_is_nan_is_not_skipped(source):
    options = {"resolution": 60, "bounds": ((-0.4, -1, -0.01), (1, 1, 1))}
    dense = mc.extract(source, **options)
    assert len(dense.faces)
    assert_same_mesh(mc.extract(source, lipschitz=1, **options), dense)


@pytest.mark.parametrize("source", WAVES)
@pytest.mark.parametrize("lipschitz", [1e-9, 0.5, 3])
def test_a_false_promise_loses_detail_but_bricks_agree(source, lipschitz, either_way):
    options = {"resolution": 70, "closed": True, "lipschitz": lipschitz}
    whole = mc.extract(source, **options)
    assert whole.is_watertight
    assert len(whole.faces) != len(mc.extract(source, resolution=70, closed=True).faces)
    np.testing.assert_allclose(np.linalg.norm(whole.normals, axis=1), 1, atol=1e-5)
    mc.extract("x * y - z", resolution=70, brick=19)  # leaves other samples in the spare memory
    assert_same_surface(mc.extract(source, brick=19, **options), whole)


def test_a_streamed_stl_has_no_cracks_either(command):
    words = ["--resolution", 60, "--closed", "--lipschitz", 2, "--brick", 20, "-o", "a.stl"]
    assert command("export", WAVES[1], *words)[0] == 0
    assert trimesh.load("a.stl").is_watertight


def test_a_torus_takes_under_three_in_a_hundred_samples_all_within_the_bounds():
    counted = Counting(torus)
    assert mc.extract(counted, resolution=257, lipschitz=1).is_watertight
    assert sum(counted.sizes) < 0.03 * 257**3
    assert counted.reach <= 1


@pytest.mark.parametrize("options", [{}, {"lipschitz": 1e9}])
def test_a_function_gets_at_most_262144_points_at_once(options):
    counted = Counting(torus)
    mc.extract(counted, resolution=(3, 600, 600), **options)
    assert max(counted.sizes) <= 262_144 < sum(counted.sizes) / 4


def test_a_scene_evaluates_under_a_tenth_of_its_samples(monkeypatch):
    texels, run = [], Device.run

    def counting(device, code, extent, *others):
        texels.append(np.prod(getattr(extent, "extent", extent)) if code.appendix else 0)
        run(device, code, extent, *others)

    monkeypatch.setattr(Device, "run", counting)
    mc.extract(TORUS[1], resolution=257, lipschitz=1)
    assert 0 < 4 * sum(texels) < 0.1 * 257**3


@pytest.mark.parametrize("source", SPECK)
def test_bricks_that_the_surface_misses_are_left_out(source):
    assert 1 <= len(plan_of(source, resolution=1281, lipschitz=1, brick=160).bricks) <= 8


@pytest.mark.parametrize("source", [*TORUS, "flange"])
def test_an_isosurface_follows_its_level_in_every_mode(source, either_way):
    with mc.Isosurface(source, resolution=64, lipschitz=1) as surface:
        for surface.level in (0, 0.2, -0.05):
            dense = mc.extract(source, surface.level, resolution=64)
            assert_same_mesh(surface.mesh(), dense)
        for mode in MODE_NAMES:
            expected = in_order(dense.vertices[dense.faces])
            np.testing.assert_array_equal(in_order(surface.triangles(mode)), expected)


def test_a_function_runs_on_the_callers_thread_and_once_for_a_level():
    counted = Counting(torus)
    mc.extract(counted, resolution=64, lipschitz=1, brick=32)
    with mc.Isosurface(counted, resolution=40, lipschitz=1) as surface:
        surface.level = 0.1
        surface.mesh()
        calls = len(counted.sizes)
        surface.triangles()
    assert len(counted.sizes) == calls
    assert counted.threads == {threading.get_ident()}


def test_long_loops_are_still_finished(tmp_path):
    loop = "for (int i = 0; i < 20001; i++) p = p.yzx;"
    (scene := tmp_path / "a.glsl").write_text(f"float field(vec3 p) {{ {loop} return p.x - 0.1; }}")
    options = {"resolution": (40, 4, 4), "bounds": ((-1, 0, 0), (1, 0.1, 0.1))}
    assert_same_mesh(mc.extract(scene, lipschitz=1, **options), mc.extract("x - 0.1", **options))


def test_every_function_of_the_library_that_loops_is_known_to():
    functions = Code.read(SHADERS / "include/shapes.glsl").text.split("\n}")
    looping = [text.partition("(")[0] for text in functions if glsl_field._LOOP.search(text)]
    assert looping
    assert all(map(glsl_field._LOOP.search, looping))


@pytest.mark.parametrize("source", TORUS)
def test_the_viewer_shows_the_dense_picture_as_the_level_moves(device, whole_slabs, source):
    def shown(**options):
        session = Driven(device, source, resolution=64, **options)
        session.settle()
        session.state.adjust(level=0.2)
        session.until(lambda: session.display.readings.histogram)
        low, high, _ = session.display.readings.histogram
        assert -0.26 < low < 0 < 0.6 < high < 1.1
        picture, line = np.asarray(session.display.image()), command_line(session.state)
        session.state.close()
        return picture, line

    picture, line = shown(lipschitz=1)
    np.testing.assert_array_equal(picture, shown()[0])
    assert callable(source) or "--lipschitz 1" in line


@pytest.mark.parametrize(
    ("source", "lipschitz", "message"),
    [
        ("sphere", 0, "above 0"),
        ("sphere", -1, "above 0"),
        ("sphere", np.nan, "lipschitz"),
        ("sphere", "steep", "lipschitz"),
        (np.zeros((3, 3, 3)), 1, "for scenes, formulas and functions"),
        (mc.Particles(np.eye(3), 1), 1, "for scenes, formulas and functions"),
        (lambda x, y, z: x > y, 1, "booleans"),
    ],
)
def test_a_promise_that_cannot_hold_is_refused(source, lipschitz, message):
    with pytest.raises(mc.Error, match=message):
        mc.extract(source, lipschitz=lipschitz)


def test_no_surface_names_the_promise(command):
    status, _, error = command("export", "x + 9", "--lipschitz", 1, "--brick", 64, "-o", "a.ply")
    assert status and "unless it changes faster than --lipschitz 1" in error
    assert not len(mc.extract(lambda x, y, z: x + 9, lipschitz=1, brick=64).faces)
