import numpy as np
import pytest
from scipy import ndimage

import mcubes_gpu as mc
from tests.oracle import assert_same_mesh, face_normals, noise
from tests.surfaces import open_surface


def blurred(device, data, sigma):
    with open_surface(device, data, level=0, blur=sigma) as surface:
        samples = np.frombuffer(surface.samples.texture.read(), np.float32)
    return samples.reshape(*data.shape[:2], -1)[:, :, : data.shape[2]]


@pytest.mark.parametrize("sigma", [0.001, 0.3, 0.7, 1, 2.5, 4, 15, 200])
@pytest.mark.parametrize("shape", [(37, 50, 63), (2, 3, 301)])
def test_it_is_scipys_gaussian_borders_included(device, shape, sigma):
    blocks = np.zeros(shape, np.uint8)
    blocks[: shape[0] // 2, 1:, 20:28] = blocks[-1, -1, -1] = blocks[:, 0] = 1
    for data in (noise(shape), blocks):
        expected = ndimage.gaussian_filter(data.astype(float), sigma, mode="nearest")
        np.testing.assert_allclose(blurred(device, data, sigma), expected, atol=0.003)


def test_a_constant_stays_exact_and_what_is_not_finite_does_not_spread(device):
    data = np.full((20, 20, 20), 0.1, np.float32)
    data[5:9, 3, 4:11], data[0, 0, 0] = np.nan, np.inf
    np.testing.assert_array_equal(blurred(device, data, 2), data)


@pytest.mark.parametrize("sigma", [0.5, 1, 5])
def test_it_does_not_ring_beside_a_no_data_value(sigma):
    data = np.zeros((80, 8, 8), np.float32)
    data[:20] = -9999
    assert not len(mc.extract(data, 0.001, blur=sigma).faces)


def ball():
    return np.linalg.norm(np.indices((41, 41, 41)) - 20, axis=0) < 15


def test_it_takes_the_stairs_off_a_mask():
    def worst_tilt(mesh):
        normals, outward = face_normals(mesh), mesh.vertices[mesh.faces].mean(axis=1) - 20
        cosines = (normals * outward).sum(1) / np.linalg.norm(outward, axis=1)
        return np.degrees(np.arccos(cosines.sum() / np.linalg.norm(normals, axis=1).sum()))

    assert worst_tilt(mc.extract(ball())) > 15
    assert worst_tilt(mc.extract(ball(), blur=1.5)) < 4


def test_labels_scaled_values_and_wide_types_are_blurred_as_their_real_values():
    expected = mc.extract(ball(), blur=1)
    assert_same_mesh(mc.extract(ball() * 7 + 2, label=9, blur=1), expected)
    for volume, level in [(mc.Volume(~ball(), scale=-2, offset=5), 4), (ball() + 1e9, 1e9 + 0.5)]:
        mesh = mc.extract(volume, level, blur=1)
        np.testing.assert_allclose(mesh.vertices, expected.vertices, atol=1e-3)


@pytest.mark.parametrize("sigma", [-1, np.nan, 1e9, "1"])
def test_a_bad_sigma_is_refused(sigma):
    with pytest.raises(mc.Error, match="blur must be"):
        mc.extract(ball(), blur=sigma)
