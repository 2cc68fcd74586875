"""Smoothing and simplifying add no crossing faces and no flat folds, by an exact test."""

import numpy as np
import pytest
from scipy import ndimage

import mcubes_gpu as mc
from mcubes_gpu.filters.simplification import Simplify
from mcubes_gpu.gl import shared_device
from mcubes_gpu.proximity.crossings import CrossingTest
from tests.crossings import assert_untangled, crossing_pairs, flat_folds
from tests.oracle import noise

pytestmark = pytest.mark.one_driver
SEEDS = [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 15))]


def random_field(seed):
    """From pure noise to blobs, on a stretched grid, in either topology, open or closed."""
    data = ndimage.gaussian_filter(noise((14, 13, 12), seed), (0, 0.6, 1)[seed % 3])
    options = {"closed": seed % 4 != 1, "topology": ("trilinear", "separate")[seed % 2]}
    return mc.Volume(data, spacing=(1, 1 + seed % 3, 1)), np.median(data) + 1e-4, options


def places_of_folds(mesh):
    return {frozenset(map(bytes, mesh.vertices[list(edge)])) for edge in flat_folds(mesh)}


def shell():
    """A hollow ball whose wall is thinner than a simplified mesh's error."""
    radii = np.linalg.norm(np.mgrid[-15:16, -15:16, -15:16] - 0.2, axis=0)
    return mc.extract(abs(radii - 13) - 0.9, 0, inside="below")


@pytest.fixture
def unguarded(monkeypatch):
    """Run some work with a crossing test that finds nothing, to show that a case needs one."""

    def run(work):
        with monkeypatch.context() as patch:
            patch.setattr(CrossingTest, "pairs", lambda *_: np.empty((0, 2), np.intp))
            return work()

    return run


@pytest.mark.parametrize("seed", SEEDS)
def test_smoothing_a_random_field(seed):
    volume, level, options = random_field(seed)
    mesh, smooth = (mc.extract(volume, level, smooth=n, **options) for n in (0, 20 + 30 * seed))
    assert not crossing_pairs(smooth)
    assert flat_folds(smooth) <= flat_folds(mesh)  # a sample just inside may have a thin fin
    assert smooth.area < mesh.area


@pytest.mark.parametrize("seed", SEEDS)
def test_simplifying_a_random_field(seed):
    volume, level, options = random_field(seed)
    mesh = mc.extract(volume, level, **options)
    assert not crossing_pairs(simple := mesh.simplify(tolerance=1.5))
    assert places_of_folds(simple) <= places_of_folds(mesh)
    assert len(simple.faces) < 0.5 * len(mesh.faces)


def test_the_two_sides_of_a_thin_wall_do_not_cross(unguarded):
    mesh = shell()
    assert crossing_pairs(unguarded(lambda: mesh.simplify(100)))
    assert_untangled(simple := mesh.simplify(100))
    assert len(simple.faces) <= 100


def test_nested_surfaces_that_are_simplified_together_do_not_cross(unguarded):
    parts = shell().split()

    def simplified():
        outer, inner = Simplify(100).apply_together(parts, shared_device)
        faces = np.vstack([outer.faces, inner.faces + len(outer.vertices)])
        return mc.Mesh(np.vstack([outer.vertices, inner.vertices]), faces)

    assert crossing_pairs(unguarded(simplified))
    assert_untangled(simplified())


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_labels_that_share_walls(unguarded, seed):
    data = ndimage.gaussian_filter(noise((4, 16, 16, 16), seed), (0, 1.2, 1.2, 1.2)).argmax(axis=0)

    def finished():
        smooth = list(mc.extract_labels(data, smooth=20, shared_walls=True).values())
        return [*smooth, *Simplify(tolerance=1).apply_together(smooth, shared_device)]

    assert any(map(crossing_pairs, unguarded(finished)))
    for mesh in finished():
        assert_untangled(mesh)


@pytest.mark.slow
def test_a_noisy_scan_at_a_quarter_of_its_faces(volumes):
    mesh = mc.extract(volumes / "anatomical.nii", closed=True)
    assert_untangled(simple := mesh.simplify(len(mesh.faces) // 4))
    assert len(simple.faces) <= len(mesh.faces) // 4


@pytest.mark.slow
def test_a_density_map_within_a_tolerance(volumes, unguarded):
    mesh = mc.extract(volumes / "EMD-3001.map", closed=True)
    free = unguarded(lambda: mesh.simplify(tolerance=0.1))
    assert flat_folds(free)
    assert_untangled(simple := mesh.simplify(tolerance=0.1))
    assert len(simple.faces) <= 1.005 * len(free.faces)


@pytest.mark.slow
def test_smoothed_vessels(volumes):
    options = {"topology": "trilinear", "closed": True, "smooth": 20}
    assert_untangled(mc.extract(volumes / "aneurism.vti", 40.5, **options).largest())
