import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree

import mcubes_gpu as mc
from mcubes_gpu.core import reported_to
from tests.distances import SPREAD, distances, points_on, topology
from tests.oracle import assert_same_mesh, dot, face_normals, noise

TORUS = "(sqrt(x^2 + y^2) - 0.6)^2 + z^2 = 0.07"


def waves(shape, sigma, seed=0):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), sigma)
    return field / field.std()


def fretwork(level):
    """A plate with holes and notches, which a face could span and stay near every vertex."""
    return mc.extract(np.pad(waves((50, 50, 1), 2) > -0.8, 1).astype("f4"), level)


def sheet():
    return mc.extract(np.mgrid[:30, :30, :2][2].astype("f4"), 0.5)


def holed_sheet():
    whole = sheet()
    middles = whole.vertices[whole.faces].mean(axis=1)
    kept = np.linalg.norm(middles[:, :2] % 15 - 7, axis=1) > 3.3
    return mc.Mesh(whole.vertices, whole.faces[kept], whole.normals).largest()


SHAPES = {
    "noise": lambda: mc.extract(noise((11, 11, 11)), 0.5, closed=True),
    "open noise": lambda: mc.extract(noise((12, 12, 12), 9), 0.3),
    "ties": lambda: mc.extract((3 * noise((10, 10, 10))).astype(int), 1, closed=True),
    "waves": lambda: mc.extract(waves((24, 24, 24), 2), 0),
    "mask": lambda: mc.extract(waves((20, 20, 20), 2) > 0, closed=True),
    "plate": lambda: fretwork(0.5),
    "foil": lambda: fretwork(0.95),
    "sheet": holed_sheet,
}


def assert_sound(result, original):
    assert topology(result) == topology(original)
    assert np.linalg.norm(face_normals(result), axis=1).min() > 0
    np.testing.assert_allclose(np.linalg.norm(result.normals, axis=1), 1, atol=1e-5)
    assert (result.faces.dtype, result.vertices.dtype) == (np.int32, original.vertices.dtype)


def assert_within(result, original, tolerance):
    assert distances(original.vertices, result).max() <= tolerance
    assert distances(points_on(result), original).max() <= 2 * tolerance


@pytest.mark.one_driver
@pytest.mark.parametrize("tolerance", [0.02, 0.4, 1.5])
@pytest.mark.parametrize("name", SHAPES)
def test_a_tolerance_holds_both_ways_and_the_topology_stays(name, tolerance):
    mesh = SHAPES[name]()
    result = mesh.simplify(tolerance=tolerance)
    assert len(result.faces) < len(mesh.faces) * (0.6 if tolerance > 1 else 1)
    assert_sound(result, mesh)
    assert_within(result, mesh, tolerance)


@pytest.mark.parametrize("name", SHAPES)
def test_where_topology_allows_no_fewer_it_stops_and_warns(name):
    mesh = SHAPES[name]()
    with pytest.warns(UserWarning, match=r"stopped at [\d,]+ triangles, not 3: .* topology"):
        result = mesh.simplify(3)
    assert_sound(result, mesh)
    if mesh.is_watertight:
        signs = [sorted(np.sign([one.volume for one in m.split()])) for m in (mesh, result)]
        assert signs[0] == signs[1]


@pytest.mark.parametrize("source", ["sphere", TORUS, "flange", "gyroid"])
@pytest.mark.parametrize("share", [0.99, 0.3, 0.1])
def test_a_count_is_met_and_no_face_is_flipped(source, share):
    mesh = mc.extract(source, resolution=48)
    result = mesh.simplify(wanted := int(share * len(mesh.faces)))
    assert wanted - 1 <= len(result.faces) <= wanted
    assert_sound(result, mesh)
    old = mesh.normals[KDTree(mesh.vertices).query(result.vertices[result.faces].mean(axis=1))[1]]
    assert (np.vecdot(face_normals(result), old) > 0).all()


def test_a_ball_and_a_speck_go_down_to_tetrahedra_that_have_a_volume():
    for mesh in (mc.extract("sphere", resolution=16), mc.extract(dot(), 0.5)):
        result = mesh.simplify(4)
        assert len(result.faces) == 4
        assert result.volume > 0.02 * mesh.volume


def test_flat_faces_go_at_no_cost_and_a_borders_corners_stay():
    square = sheet().simplify(tolerance=0)
    assert (len(square.faces), square.area) == (2, pytest.approx(29 * 29))
    block = mc.extract(np.pad(np.ones((20, 30, 9)), 1), 0.5)
    result = block.simplify(tolerance=1e-4)
    assert len(result.faces) == 44  # 24 vertices, as its edges are chamfered
    assert result.volume == pytest.approx(block.volume)


def test_the_first_limit_that_is_reached_stops_it():
    mesh = mc.extract("sphere", resolution=32)
    assert len(mesh.simplify(2000, tolerance=0.1).faces) == 2000
    result = mesh.simplify(10, tolerance=0.005)
    assert len(result.faces) > 300
    assert_within(result, mesh, 0.005)
    assert_same_mesh(mesh.simplify(10**12), mesh)


def test_it_repeats_changes_nothing_given_renews_normals_and_reports(monkeypatch):
    mesh = mc.extract(TORUS, resolution=32).styled(name="ring", color="red")
    faces, heard = mesh.faces.copy(), []
    mesh.normals[:], mesh.unit = (1, 0, 0), "mm"
    with reported_to(lambda steps, title: (heard.append(title) or step for step in steps)):
        first = mesh.simplify(tolerance=0.01)
    monkeypatch.setattr("mcubes_gpu.gl.passes.rows._BATCH", 1000)
    assert_same_mesh(mesh.simplify(tolerance=0.01), first)
    np.testing.assert_array_equal(mesh.faces, faces)
    assert heard == ["Simplifying"] * 100
    assert (first.name, first.color, first.unit) == ("ring", (1, 0, 0), "mm")
    ring = first.vertices * (1, 1, 0)
    outward = first.vertices - 0.6 * ring / np.linalg.norm(ring, axis=1, keepdims=True)
    assert np.vecdot(first.normals, outward).min() > 0.9 * 0.07**0.5


@pytest.mark.parametrize(("spacing", "origin"), [(1e-9, 0), (1e9, 0), (1, 1e8), ((1, -1, 5), 0)])
def test_size_and_place_do_not_matter(spacing, origin):
    volume = mc.Volume(waves((16, 16, 16), 2), spacing, origin)
    mesh, cell = mc.extract(volume, 0, closed=True), volume.spacing[0]
    result = mesh.simplify(tolerance=0.2 * cell)
    assert len(result.faces) < 0.25 * len(mesh.faces)
    assert_sound(result, mesh)
    for one in (mesh, result):
        one.vertices = (one.vertices.astype(float) - origin) / cell
    assert_within(result, mesh, 0.2)


def test_what_is_no_manifold_or_has_a_huge_fan_is_left_alone():
    angles = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles), np.ones(300)])
    points = np.vstack([ring, -ring, [(0, 0, 0), (9, 9, 9)]])  # two cones, tip to tip; a stray
    fan = np.column_stack([np.arange(300), (np.arange(300) + 1) % 300])
    faces = np.column_stack([np.vstack([fan, fan + 300]), np.full(600, 600)])
    mesh = mc.Mesh(points, faces, np.ones_like(points))
    result = mesh.simplify(tolerance=0.01)
    assert len(result.faces) < 100
    assert (abs(result.vertices[result.faces]).sum(axis=2) == 0).any(axis=1).all()
    mesh.vertices = points[:-1]
    assert_within(result, mesh, 0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "a number of triangles, a tolerance, or both"),
        ({"tolerance": -1}, "cannot be negative"),
        ({"tolerance": np.nan}, "finite"),
        ({"triangles": 0}, "whole number from 1"),
        ({"triangles": 0.5}, "whole number from 1"),
    ],
)
def test_bad_values_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        mc.extract(dot(), 0.5).simplify(**arguments)


def test_an_empty_mesh_stays_empty():
    assert len(mc.extract(dot(), 2).simplify(tolerance=1).faces) == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "level", "share"), [("engine.vti", 100.5, 0.08), ("bonsai.nrrd", 50.5, 0.25)]
)
def test_scans_at_a_quarter_of_a_cell(volumes, name, level, share):
    mesh = mc.extract(mc.Volume.load(volumes / name).data, level, closed=True)
    result = mesh.simplify(tolerance=0.25)
    assert len(result.faces) <= share * len(mesh.faces)
    assert_sound(result, mesh)
    assert distances(mesh.vertices, result).max() <= 0.25
    assert distances(points_on(result)[::5], mesh).max() <= 0.5


@pytest.mark.slow
def test_the_engine_at_a_tenth(volumes):
    mesh = mc.extract(mc.Volume.load(volumes / "engine.vti").data, 100.5)
    result = mesh.simplify(len(mesh.faces) // 10)
    there, back = distances(mesh.vertices, result), distances(points_on(result), mesh)
    assert max(there.max(), back.max()) <= 0.5
    assert max(there.mean(), back[-SPREAD:].mean()) <= 0.03
