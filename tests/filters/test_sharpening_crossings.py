"""Sharpening adds no faces that cross and no flat folds, by an exact test."""

import numpy as np
import pytest
import trimesh

import mcubes_gpu as mc
from tests.crossings import assert_untangled, crossing_pairs, flat_folds
from tests.distances import distances, topology
from tests.oracle import assert_same_surface
from tests.solids import Box, random_blade, random_csg, random_plates, random_waves

pytestmark = pytest.mark.one_driver
BOWL = "max(sqrt(x^2+y^2+z^2)-.7, .6-sqrt((x-.25)^2+(y-.1)^2+z^2))"
# Each is the centre of the bounds, and their half-widths.
PLACES = [(0, 1), ((3000, -3000, 0), 1), ((5e5, 5.4e6, 100), 1), (0, (1, 0.05, 4))]


def seeds(quick, count):
    return [n if n < quick else pytest.param(n, marks=pytest.mark.slow) for n in range(count)]


def bowl_rim():
    """Points on the circle where the bowl's two spheres meet."""
    apart = np.hypot(0.25, 0.1)
    axis, height = np.array([0.25, 0.1, 0]) / apart, (apart**2 + 0.7**2 - 0.6**2) / (2 * apart)
    angles = np.linspace(0, 2 * np.pi, 500)[:, None]
    ring = np.cos(angles) * (0, 0, 1) + np.sin(angles) * np.cross(axis, (0, 0, 1))
    return height * axis + np.sqrt(0.7**2 - height**2) * ring


def folds_by_position(mesh):
    return {frozenset(map(tuple, mesh.vertices[list(edge)].tolist())) for edge in flat_folds(mesh)}


def assert_nothing_is_tangled_by_sharpening(field, **options):
    plain, mesh = (mc.extract(field, sharp=sharp, **options) for sharp in (False, True))
    if len(plain.faces):
        assert not crossing_pairs(mesh)
        assert folds_by_position(mesh) <= folds_by_position(plain)
        assert topology(mesh)
        assert mesh.is_watertight == plain.is_watertight
    return mesh


def test_a_knife_edge_has_no_crossing_and_keeps_most_of_its_crease():
    mesh = mc.extract(BOWL, resolution=48, sharp=True)
    assert_untangled(mesh)
    assert mesh.is_watertight
    assert len(topology(mesh)) == 1  # the plain mesh has ten specks along the edge
    assert (distances(bowl_rim(), mesh) < 0.1 * 2 / 47).mean() > 0.85


@pytest.mark.parametrize("turn", [23, 65])
def test_a_separate_grain_is_kept_though_a_rebuilt_edge_would_cross_it(turn):
    box = Box(turn, (3, 3, 3))
    centre = box.axes @ (3.7, 2.4, 1)

    def field(*p):
        grain = np.linalg.norm(np.stack(p, axis=-1) - centre, axis=-1) - 0.6
        return np.minimum(box.field(*p), grain)

    mesh = assert_nothing_is_tangled_by_sharpening(field, bounds=(-8, 8), resolution=17)
    assert topology(mesh) == [(2, 0), (2, 0)]


def test_a_smooth_sheet_that_grazes_its_cap_is_not_folded_onto_it():
    sheet = "z + 1 - 0.002 * (sin(5 * x) + y)"
    for sharp in (False, True):
        assert_untangled(mc.extract(sheet, resolution=7, closed=True, sharp=sharp))


@pytest.mark.parametrize("seed", seeds(3, 60))
def test_random_boxes_gain_no_crossing(seed):
    field, options = random_csg(seed)
    assert_nothing_is_tangled_by_sharpening(field, **options)


@pytest.mark.parametrize("seed", seeds(3, 32))
@pytest.mark.parametrize("solid", [random_blade, random_plates, random_waves])
def test_thin_parts_gain_no_crossing_on_any_grid_whole_or_in_bricks(solid, seed):
    rng = np.random.default_rng(seed)
    shape, (centre, half) = solid(rng), (np.broadcast_to(row, 3) for row in PLACES[seed % 4])
    options = {
        "bounds": (centre - half, centre + half),
        "resolution": tuple(rng.integers(10, 19, 3).tolist()),
        "closed": bool(rng.integers(2)),
        "topology": ("separate", "trilinear")[rng.integers(2)],
    }

    def field(*p):
        return shape(*((p[axis] - centre[axis]) / half[axis] for axis in range(3)))

    mesh = assert_nothing_is_tangled_by_sharpening(field, **options)
    assert_same_surface(mc.extract(field, sharp=True, brick=9, **options), mesh)


def test_each_level_of_a_scene_is_untangled(command, tmp_path):
    (tmp_path / "bowl.glsl").write_text(
        "float field(vec3 p) { return max(length(p) - 0.7, 0.6 - length(p - vec3(.25, .1, 0))); }"
    )
    words = ["--surface", 0, "--surface", 0.05, "--resolution", 20, "--sharp", "-o", "a.glb"]
    assert command("export", "bowl.glsl", *words)[0] == 0
    inner, outer = trimesh.load("a.glb", process=False).geometry.values()
    for read in (inner, outer):
        points, numbers = np.unique(read.vertices, axis=0, return_inverse=True)
        assert_untangled(mc.Mesh(points, numbers.ravel()[read.faces]))
