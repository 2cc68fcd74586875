"""The drop-in for PyMCubes, beside the real one."""

import inspect
import math

import numpy as np
import pytest
from scipy.spatial import KDTree

import mcubes_gpu as mc
from mcubes_gpu.compat import pymcubes
from tests.oracle import dot, noise

mcubes = pytest.importorskip("mcubes")
pytestmark = pytest.mark.one_driver


def outlines(vertices, faces):
    """The directed edges that lie in the cells' faces. They fix the topology and the winding."""
    ends = vertices[np.stack([faces, faces[:, [1, 2, 0]]], axis=2).reshape(-1, 2).astype(int)]
    in_a_face = ((ends[:, 0] == ends[:, 1]) & (ends[:, 0] % 1 == 0)).any(axis=1)
    return {tuple(edge) for edge in ends[in_a_face].reshape(-1, 6).round(9)}


def assert_same(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        assert (one.shape, one.dtype) == (other.shape, other.dtype) and one.flags.c_contiguous
    if len(ours[0]):
        assert KDTree(theirs[0]).query(ours[0])[0].max() < 1e-12
        assert KDTree(ours[0]).query(theirs[0])[0].max() < 1e-12


@pytest.mark.parametrize("name", pymcubes.__all__)
def test_the_arguments_have_their_names(name):
    ours, theirs = (inspect.signature(getattr(one, name)) for one in (pymcubes, mcubes))
    assert list(ours.parameters) == list(theirs.parameters)


@pytest.mark.parametrize("dtype", ["f8", "f4", "i2", "i8"])
def test_noise_gives_the_same_vertices_topology_and_winding(dtype):
    data = (999 * noise((9, 12, 15))).astype(dtype).T
    ours, theirs = (one.marching_cubes(data, 450.1) for one in (pymcubes, mcubes))
    assert_same(ours, theirs)
    assert outlines(*ours) <= outlines(*theirs)  # their table has some more, of flat triangles
    assert len(outlines(*ours)) > 0.9 * len(outlines(*theirs))


@pytest.mark.parametrize(
    ("data", "level"),
    [
        (dot(bool), 0.5),
        (dot("u1"), 0),
        (dot("u1"), 1),
        (-dot(), -1),
        (dot() / 10, 0.1),
        (dot(), 99),
        (dot()[1:2], 0.5),
    ],
)
def test_ties_masks_and_empty_surfaces_are_the_same(data, level):
    ours, theirs = (one.marching_cubes(data, level) for one in (pymcubes, mcubes))
    assert_same(ours, theirs)
    assert mc.Mesh(*ours).volume == pytest.approx(mc.Mesh(*theirs).volume)


def test_a_function_is_given_plain_numbers_and_its_vertices_are_in_its_own_coordinates():
    def field(x, y, z):
        return np.linalg.norm([x, y]) + (math.fabs(z) if z > 0 else -2 * z)

    arguments = ((-1, -2, -3), (1.1, 2.2, 3.3), 9, 12, 15, field, 0.7)
    ours, theirs = (one.marching_cubes_func(*arguments) for one in (pymcubes, mcubes))
    assert_same(ours, theirs)
    assert mc.Mesh(*ours).volume == pytest.approx(mc.Mesh(*theirs).volume, 0.05)


@pytest.mark.parametrize("library", [pymcubes, mcubes])
def test_mistakes_raise_the_same_errors(library):
    with pytest.raises(RuntimeError, match="three-dimensional"):
        library.marching_cubes(np.zeros((3, 3)), 0)
    for upper, count in (((1, 1, -1), 3), ((1, 1, 1), 1)):
        with pytest.raises(ValueError):
            library.marching_cubes_func((0, 0, 0), upper, count, 3, 3, max, 0)
