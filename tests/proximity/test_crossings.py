"""The crossing test that the filters share, against an exact one."""

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.gl import shared_device
from mcubes_gpu.proximity import crossings
from tests.crossings import crossing_pairs, flat_folds
from tests.oracle import noise


def found(mesh, changed=None):
    changed = np.ones(len(mesh.faces), bool) if changed is None else changed
    pairs = crossings.CrossingTest(shared_device(), mesh.vertices).pairs(mesh.faces, changed)
    assert changed[pairs[:, 0]].all()
    unique = set(map(tuple, np.sort(pairs).tolist()))
    assert len(unique) == len(pairs)
    return unique


def shaken(dtype=np.float32, offset=0, scale=1):
    mesh = mc.extract(noise((6, 6, 6)), 0.5, closed=True)
    points = mesh.vertices + np.random.default_rng(0).normal(0, 0.12, mesh.vertices.shape)
    return mc.Mesh((points * scale + offset).astype(dtype), mesh.faces)


def folded(mesh, pairs):
    """The pairs with an edge in common, which the product reports before they quite touch."""
    return {pair for pair in pairs if len(np.unique(mesh.faces[list(pair)])) == 4}


@pytest.mark.parametrize(
    "options", [{}, {"scale": 1e-20}, {"scale": 1e15}, {"dtype": np.float64, "offset": 5.4e6}]
)
def test_it_finds_the_pairs_that_an_exact_test_finds(options):
    mesh = shaken(**options)
    pairs, exact = found(mesh), crossing_pairs(mesh)
    assert len(exact) > 30
    assert pairs - folded(mesh, pairs) == exact


@pytest.mark.parametrize("depth", [1, 3])
def test_it_is_exact_where_faces_touch_or_lie_in_one_plane(depth):
    """Triangles with their corners on a small lattice meet in every degenerate way."""
    points = np.indices((4, 3, depth)).reshape(3, -1).T.astype(np.float32)
    rng = np.random.default_rng(depth)
    faces = np.array([rng.choice(len(points), 3, replace=False) for _ in range(36)])
    sides = points[faces[:, 1:].T] - points[faces[:, 0]]
    mesh = mc.Mesh(points, faces[np.cross(*sides).any(axis=1)])
    exact = crossing_pairs(mesh)
    assert 30 < len(exact) < len(mesh.faces) * (len(mesh.faces) - 1) / 2 - 30
    assert found(mesh) == exact


@pytest.mark.parametrize(("degrees", "is_flat"), [(0, True), (0.2, True), (2, False), (180, False)])
def test_a_hinge_that_is_nearly_shut_is_a_flat_fold(degrees, is_flat):
    angle = np.radians(degrees)
    points = [[0, 0, 0], [1, 0, 0], [0.5, 1, 0], [0.2, np.cos(angle), np.sin(angle)]]
    mesh = mc.Mesh(points, [[0, 1, 2], [1, 0, 3]])
    assert bool(found(mesh)) == bool(flat_folds(mesh)) == is_flat


def test_only_pairs_with_a_changed_face_are_found_however_many_trees_there_are(monkeypatch):
    mesh = shaken()
    everything, changed = found(mesh), np.arange(len(mesh.faces)) % 5 == 0
    monkeypatch.setattr(crossings, "_TREE_FACES", 97)
    assert found(mesh) == everything
    assert found(mesh, changed) == {pair for pair in everything if changed[list(pair)].any()}


def test_a_face_that_passes_thousands_of_boxes_still_finds_the_one_that_it_crosses():
    sheet = mc.extract(np.mgrid[:60, :60, :2][2].astype("f4"), 0.5)
    count = len(sheet.vertices)
    (spike,) = np.flatnonzero((sheet.vertices[:, :2] == 50).all(axis=1))
    sheet.vertices[spike, 2] = 9
    roof = [[-9, -9, 0.4], [150, -9, 4], [-9, 150, 4]]
    faces = np.vstack([sheet.faces, count + np.arange(3)])
    mesh = mc.Mesh(np.vstack([sheet.vertices, roof]), faces)
    pairs = found(mesh, np.arange(len(faces)) == len(sheet.faces))
    assert sorted(face for face, _ in pairs) == np.nonzero(faces == spike)[0].tolist()
