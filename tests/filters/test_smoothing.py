import numpy as np
import pytest
import trimesh

import mcubes_gpu as mc
from tests.oracle import dot, face_normals, noise


def ball(centre=20):
    return np.linalg.norm(np.indices((41, 41, 41)) - centre, axis=0) < 15


def volumes(mesh):
    loose = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    pieces = trimesh.graph.connected_component_labels(loose.face_adjacency, len(mesh.faces))
    corners = mesh.vertices.astype(float)[mesh.faces]
    corners -= corners[np.unique(pieces, return_index=True)[1], 0][pieces, None]
    return np.bincount(pieces, np.linalg.det(corners))


def test_an_open_sheet_is_taubins_iteration_with_its_border_held():
    data = np.indices((12, 13, 14))[2] + 3 * noise((12, 13, 14)) / 4
    rough, smooth = mc.extract(data, 6.3), mc.extract(data, 6.3, smooth=7)
    points = rough.vertices.astype(float)
    neighbours = trimesh.Trimesh(points, rough.faces, process=False).vertex_neighbors
    free = ~((points[:, :2] == 0) | (points[:, :2] == (11, 12))).any(axis=1)
    for step in [0.5, -0.53] * 7:
        means = np.array([points[around].mean(axis=0) for around in neighbours])
        points += step * (means - points) * free[:, None]
    np.testing.assert_allclose(smooth.vertices, points, atol=1e-4)
    np.testing.assert_array_equal(smooth.vertices[~free], rough.vertices[~free])
    np.testing.assert_array_equal(smooth.faces, rough.faces)


def test_a_mask_comes_out_round_with_new_normals():
    rough, smooth = mc.extract(ball()), mc.extract(ball(), smooth=30)
    outward = smooth.vertices - 20
    radii = np.linalg.norm(outward, axis=1)
    assert radii.std() < 0.6 * np.linalg.norm(rough.vertices - 20, axis=1).std()
    sums = np.zeros((len(radii), 3))
    np.add.at(sums, smooth.faces, face_normals(smooth)[:, None])
    np.testing.assert_allclose(
        smooth.normals, sums / np.linalg.norm(sums, axis=1)[:, None], atol=1e-5
    )
    assert smooth.vertices.dtype == smooth.normals.dtype == np.float32


@pytest.mark.parametrize("iterations", [1, 20, 500])
def test_every_closed_piece_keeps_its_volume_however_small_or_thin(iterations):
    data = np.pad(ball().astype(np.float32), ((0, 200), (0, 0), (0, 0)))
    data[20, 20, 18:22] = 0  # a cavity
    data[45, 5, 5] = data[50, 5, 2:38] = data[55, 2:38, 2:38] = 1
    data[230, 30, 30] = 0.5  # a speck no wider than the margin
    data[70:90, :20, :20] = noise((20, 20, 20)) * 0.7
    rough = mc.extract(data, 0.5, closed=True)
    smooth = mc.extract(data, 0.5, closed=True, smooth=iterations)
    np.testing.assert_allclose(volumes(smooth), volumes(rough), rtol=0.01)
    assert np.linalg.norm(smooth.vertices - rough.vertices, axis=1).max() < 3
    assert np.linalg.norm(face_normals(smooth), axis=1).min() > 0
    np.testing.assert_allclose(np.linalg.norm(smooth.normals, axis=1), 1, atol=1e-5)


def test_the_most_iterations_do_not_blow_up():
    half = ball()[:20]
    assert mc.extract(half, smooth=10_000).area < mc.extract(half).area


def test_caps_stay_flat_and_in_place():
    rough, smooth = (mc.extract(ball(8), closed=True, smooth=n) for n in (0, 20))
    on_border = (rough.vertices == 0).any(axis=1)
    np.testing.assert_array_equal(smooth.vertices[on_border], rough.vertices[on_border])
    assert (smooth.vertices != rough.vertices).any(axis=1)[~on_border].mean() > 0.99
    assert smooth.volume == pytest.approx(rough.volume, rel=0.01)


def test_only_the_indexed_mode_draws_it_and_it_draws_the_mesh():
    with mc.Isosurface(ball(), smooth=5) as surface:
        mesh = surface.mesh()
        np.testing.assert_array_equal(surface.triangles("indexed"), mesh.vertices[mesh.faces])
        np.testing.assert_array_equal(mesh.vertices, mc.extract(ball(), smooth=5).vertices)
        with pytest.raises(mc.Error, match="indexed"):
            surface.triangles("histopyramid")
        surface.level = 2
        assert not len(surface.triangles("indexed"))


@pytest.mark.parametrize("iterations", [-1, 1.5, 10**9])
def test_a_bad_count_is_refused(iterations):
    with pytest.raises(mc.Error, match="smooth must be"):
        mc.extract(dot(), smooth=iterations)
