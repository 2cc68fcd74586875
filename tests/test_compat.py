"""The drop-in, beside scikit-image."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from skimage import measure

import mcubes_gpu as mc
from mcubes_gpu.compat import marching_cubes
from tests.distances import topology
from tests.interpolant import pieces_and_euler
from tests.oracle import (
    assert_same_points,
    crossings,
    dot,
    in_order,
    is_closed,
    noise,
    signed_volume,
)

X, Y, Z = np.mgrid[-1:1:31j, -1:1:36j, -1:1:41j]
EGG = 1 - X**2 - 1.3 * Y**2 - 1.7 * (Z - 0.1) ** 2


@pytest.mark.parametrize(
    ("volume", "options"),
    [
        (EGG, {"level": 0.31}),
        (EGG, {}),
        ((EGG * 1000).astype(np.int16).T, {"level": 300.5}),
        (EGG, {"level": 0.31, "gradient_direction": "ascent", "method": "lorensen"}),
        (EGG, {"level": 0.31, "spacing": (0.5, 2, 3)}),
        (EGG, {"level": 0.31, "spacing": (0.5, 2, 3), "allow_degenerate": False}),
        (EGG, {"level": 0.31, "step_size": 3}),
        (EGG, {"level": 0.31, "mask": X + Y > 0.2}),
        (EGG, {"level": -0.31, "mask": noise(EGG.shape) > 0.5, "step_size": 2}),
    ],
)
def test_all_four_arrays_are_scikit_images(volume, options):
    ours, theirs = marching_cubes(volume, **options), measure.marching_cubes(volume, **options)
    assert [(a.shape, a.dtype) for a in ours] == [(a.shape, a.dtype) for a in theirs]
    distances, same = KDTree(theirs[0]).query(ours[0])
    assert distances.max() < 1e-4
    assert signed_volume(mc.Mesh(*ours[:3])) == pytest.approx(
        signed_volume(mc.Mesh(*theirs[:3])), rel=0.02
    )
    assert np.quantile((ours[2] * theirs[2][same]).sum(axis=1), 0.02) > 0.95
    np.testing.assert_allclose(ours[3], theirs[3][same], rtol=1e-4)


@pytest.mark.parametrize("allow_degenerate", [True, False])
def test_a_tie_is_outside_and_its_vertices_reach_the_sample(allow_degenerate):
    volume = 2 - abs(np.mgrid[-3:4, -3:4, -3:4]).sum(axis=0)
    ours = marching_cubes(volume, 0, allow_degenerate=allow_degenerate)
    theirs = measure.marching_cubes(volume, 0, allow_degenerate=allow_degenerate)
    assert_same_points(ours[0], theirs[0], 1e-6)
    assert len(ours[1]) == len(theirs[1])
    assert is_closed(ours[1])


def test_on_noise_every_vertex_is_one_of_theirs():
    volume = noise((12, 13, 14))
    ours, theirs = (
        one(volume, method="lorensen") for one in (marching_cubes, measure.marching_cubes)
    )
    assert_same_points(ours[0], theirs[0], 1e-5)


@pytest.mark.parametrize(
    ("volume", "options", "kind"),
    [
        (dot()[0], {}, ValueError),
        (dot().tolist(), {}, ValueError),
        (dot()[:1], {}, ValueError),
        (dot(), {"level": 2}, ValueError),
        (dot(), {"spacing": (1, 2)}, ValueError),
        (dot(), {"step_size": 0}, ValueError),
        (dot(), {"method": "other"}, ValueError),
        (dot(), {"gradient_direction": "up"}, ValueError),
        (dot(), {"mask": np.ones((2, 2, 2), bool)}, ValueError),
        (dot(), {"level": 1}, RuntimeError),
        (dot(), {"step_size": 5}, RuntimeError),
        (dot(), {"mask": dot() > 5}, RuntimeError),
    ],
)
def test_it_fails_where_scikit_image_does(volume, options, kind):
    with pytest.raises(kind):
        measure.marching_cubes(volume, **options)
    with pytest.raises(kind) as caught:
        marching_cubes(volume, **options)
    assert isinstance(caught.value, mc.Error)


@pytest.mark.parametrize("method", [None, "lewiner"])
def test_lewiner_has_the_interpolants_topology_and_does_not_warn(method, recwarn):
    volume = np.pad(noise((6, 6, 6)), 1)
    vertices, faces, normals, values = marching_cubes(volume, 0.5, method=method)
    found = topology(mc.Mesh(vertices, faces, normals))
    assert (len(found), sum(euler for euler, _ in found)) == pieces_and_euler(volume, 0.5)
    assert not recwarn.list

    inner = (vertices % 1 > 0).all(axis=1)
    assert inner.sum() > 5
    assert_same_points(vertices[~inner], crossings(volume, 0.5), 1e-5)
    cells = [volume[i : i + 2, j : j + 2, k : k + 2] for i, j, k in vertices[inner].astype(int)]
    np.testing.assert_allclose(values[inner], list(map(np.ptp, cells)))


def test_a_saddle_at_the_level_is_outside_as_a_sample_is():
    volume = np.pad(np.eye(2)[None], 1)
    counts = [len(mc.Mesh(*marching_cubes(volume, level)[:3]).split()) for level in (0.5, 0.499)]
    assert counts == [2, 1]


def test_a_mask_keeps_whole_cells_with_their_inner_vertices():
    volume, mask = noise((8, 8, 8)), noise((8, 8, 8), 1) > 0.5
    parts = [marching_cubes(volume, 0.5, mask=one)[:2] for one in (mask, ~mask, None)]
    kept, rest, whole = (vertices[faces] for vertices, faces in parts)
    np.testing.assert_array_equal(in_order(np.concatenate([kept, rest])), in_order(whole))
