"""The geometry rules, against NumPy and analytic answers."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcubes_gpu as mc
from tests import oracle
from tests.oracle import dot, face_normals, is_closed, noise, signed_volume, welded


def test_a_dot_is_an_octahedron():
    mesh = mc.extract(dot(), 0.5)
    assert (mesh.vertices.shape, mesh.faces.shape) == ((6, 3), (8, 3))
    assert (mesh.vertices.dtype, mesh.normals.dtype, mesh.faces.dtype) == ("f4", "f4", "i4")
    assert signed_volume(mesh) == pytest.approx(1 / 6)
    np.testing.assert_allclose(mesh.normals, 2 * (mesh.vertices - 1), atol=1e-6)


@pytest.mark.parametrize("shape", [(3, 2, 2), (2, 3, 2), (2, 2, 3)])
def test_every_sign_pattern_of_two_cells_is_closed_with_no_repeated_face(shape):
    patterns = (np.arange(4096)[:, None] >> np.arange(12) & 1).reshape(16, 16, 16, *shape)
    padded = np.pad(patterns, [(0, 0)] * 3 + [(1, 1)] * 3)
    data = padded.transpose(0, 3, 1, 4, 2, 5).reshape([16 * (side + 2) for side in shape])
    mesh = mc.extract(data, 0.5)
    assert is_closed(mesh.faces)
    assert len(np.unique(np.sort(mesh.faces), axis=0)) == len(mesh.faces)
    assert signed_volume(mesh) > 0


@pytest.mark.parametrize("inside", ["above", "below"])
def test_samples_equal_to_the_level_give_no_degenerate_face(inside):
    data = 2 - abs(np.mgrid[-3:4, -3:4, -3:4]).sum(axis=0)
    mesh = mc.extract(data, 0, inside=inside)
    assert signed_volume(mesh) == pytest.approx(32 / 3 if inside == "above" else -32 / 3, rel=0.01)
    assert np.linalg.norm(face_normals(mesh), axis=1).min() > 0
    assert is_closed(welded(mesh))


def test_the_last_layer_of_cells_is_meshed():
    data = np.zeros((5, 7, 9))
    data[3, 5, 7] = 1
    mesh = mc.extract(data, 0.5)
    assert len(mesh.faces) == 8
    assert is_closed(mesh.faces)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4"])
@pytest.mark.parametrize("side", [2, 30, 31, 32, 33, 62, 63, 64, 65])
def test_each_crossed_edge_has_one_vertex_at_word_boundaries(side, dtype):
    for shape in [(side, 3, 4), (3, side, 2), (2, 3, side)]:
        data = (noise(shape, side) * 100).astype(dtype)
        oracle.assert_same_points(mc.extract(data, 49.5).vertices, oracle.crossings(data, 49.5))
        assert is_closed(welded(mc.extract(data, 49.5, closed=True)))


@given(
    shape=st.tuples(st.integers(2, 9), st.integers(2, 9), st.integers(2, 70)),
    seed=st.integers(0, 999),
    level=st.sampled_from([0.5, 1, 2.25, 4]),
    inside=st.sampled_from(["above", "below"]),
    spoiler=st.sampled_from([0, np.nan, np.inf, -np.inf]),
)
def test_any_small_volume_follows_the_rules(shape, seed, level, inside, spoiler):
    data = np.floor(5 * noise(shape, seed))
    data[noise(shape, seed + 1) < 0.05] = spoiler
    mesh = mc.extract(data, level, inside=inside)
    if not np.isnan(spoiler):  # tests/samples/test_missing.py says which vertices are left then
        oracle.assert_same_points(mesh.vertices, oracle.crossings(data, level, inside))
    capped = mc.extract(data, level, inside=inside, closed=True)
    np.testing.assert_allclose(np.linalg.norm(capped.normals, axis=1), 1, atol=1e-5)
    assert set(map(tuple, mesh.vertices)) <= set(map(tuple, capped.vertices))
    if len(capped.faces):
        assert is_closed(welded(capped))
        assert signed_volume(capped) > 0
        assert np.linalg.norm(face_normals(capped), axis=1).min() > 0


def test_closed_caps_the_border_flat():
    data = np.zeros((3, 3, 3))
    data[0, 1, 1] = 1
    assert len(mc.extract(data, 0.5).faces) == 4
    mesh = mc.extract(data, 0.5, closed=True)
    assert is_closed(mesh.faces)
    assert signed_volume(mesh) == pytest.approx(1 / 12)
    assert mesh.vertices[:, 0].min() == 0


def test_a_full_volume_closes_into_its_box():
    mesh = mc.extract(np.ones((3, 4, 5)), 0.5, closed=True)
    assert is_closed(welded(mesh))
    assert signed_volume(mesh) == pytest.approx(2 * 3 * 4, rel=1e-5)


def test_indices_beyond_float32_are_exact():
    data = np.zeros((260, 260, 260), np.uint8)
    data[257:259, 257:259, 257:259] = 1
    mesh = mc.extract(data, 0.5)
    assert (len(mesh.vertices), len(mesh.faces)) == (24, 44)
    assert (mesh.vertices.min(), mesh.vertices.max()) == (256.5, 258.5)


def test_a_checkerboard_gives_every_triangle():
    data = np.indices((64, 64, 64)).sum(axis=0) % 2
    mesh = mc.extract(data, 0.5)
    assert (len(mesh.vertices), len(mesh.faces)) == (3 * 63 * 64 * 64, 4 * 63**3)
    assert np.ptp(mesh.vertices[mesh.faces], axis=1).max() == 0.5


def test_nan_around_a_mask_is_outside():
    mesh = mc.extract(np.where(dot(), 1, np.nan), 0.5)
    np.testing.assert_array_equal(mesh.vertices, mc.extract(dot(), 0.5).vertices)
    np.testing.assert_allclose(mesh.normals, 2 * (mesh.vertices - 1), atol=1e-6)


@pytest.mark.parametrize("axis", range(3))
def test_normals_lead_outward_where_central_differences_vanish(axis):
    data = np.indices((6, 6, 6))[axis] % 2
    mesh = mc.extract(data, 0.5)
    towards_zero = np.where(np.floor(mesh.vertices[:, axis]) % 2 == 0, -1, 1)
    np.testing.assert_allclose(mesh.normals, np.eye(3)[axis] * towards_zero[:, None], atol=1e-6)


@pytest.mark.parametrize("flips", list(itertools.product([1, -1], repeat=3)))
def test_a_mirrored_or_sheared_grid_still_winds_outward(flips):
    affine = np.diag([*flips, 1.0])
    affine[0, 1] = 0.4
    mesh = mc.extract(mc.Volume(dot(), affine=affine), 0.5)
    assert signed_volume(mesh) == pytest.approx(1 / 6)
    assert (np.einsum("fcx,fx->fc", mesh.normals[mesh.faces], face_normals(mesh)) > 0).all()


def test_normals_allow_for_spacing():
    mesh = mc.extract(mc.Volume(np.indices((5, 5, 5)).sum(axis=0), spacing=(1, 1, 4)), 5.5)
    expected = -np.array([1, 1, 0.25]) / np.linalg.norm([1, 1, 0.25])
    np.testing.assert_allclose(mesh.normals, np.tile(expected, (len(mesh.normals), 1)), atol=1e-6)


def test_samples_sit_at_origin_plus_index_times_spacing():
    mesh = mc.extract(mc.Volume(dot(), spacing=4, origin=(10, 20, 30)), 0.5)
    assert mesh.vertices.min(axis=0).tolist() == [12, 22, 32]
    assert mesh.vertices.max(axis=0).tolist() == [16, 26, 36]


@pytest.mark.parametrize(("origin", "dtype"), [(2e4, "f4"), (1e7, "f8")])
def test_ties_stay_apart_far_from_the_origin(origin, dtype):
    data = np.floor(3 * noise((8, 8, 8)))
    mesh = mc.extract(mc.Volume(data, origin=origin), 1, closed=True)
    assert mesh.vertices.dtype == dtype
    assert is_closed(welded(mesh))
    assert mesh.vertices.min() == origin


def test_a_sphere_has_its_area_volume_and_normals():
    mesh = mc.extract("sphere", resolution=96, params={"radius": 0.6})
    assert mesh.is_watertight
    assert mesh.area == pytest.approx(4 * np.pi * 0.6**2, rel=1e-3)
    assert mesh.volume == pytest.approx(4 / 3 * np.pi * 0.6**3, rel=1e-3)
    np.testing.assert_allclose(mesh.normals, mesh.vertices / 0.6, atol=1e-3)


def test_a_field_need_not_be_a_distance():
    plain, steep = (mc.extract(f"{k} * (sqrt(x^2 + y^2 + z^2) - 0.6)") for k in (1, 50))
    np.testing.assert_array_equal(plain.faces, steep.faces)
    np.testing.assert_allclose(plain.vertices, steep.vertices, atol=1e-6)


def test_a_row_longer_than_a_texture_is_meshed(device):
    data = np.zeros((3, 3, device.capabilities.texture_3d_side + 3), np.float32)
    data[1, 1, [1, -2]] = 1
    assert len(mc.extract(data, 0.5).faces) == 16


def test_no_surface_is_an_empty_mesh():
    mesh = mc.extract(dot(), 7)
    assert mesh.vertices.shape == mesh.faces.shape == mesh.normals.shape == (0, 3)
    assert (mesh.area, mesh.volume, mesh.is_watertight) == (0, 0, False)
