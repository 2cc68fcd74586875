"""Resampling a volume, and a blur of a given length."""

import pickle

import dask.array
import numpy as np
import pytest
from scipy import ndimage
from scipy.interpolate import PchipInterpolator

import mcubes_gpu as mc
from mcubes_gpu.geometry import Segment
from mcubes_gpu.geometry.layers import Layers
from tests.oracle import assert_same_surface, noise
from tests.parts import TURN

THICK = (0.5, 0.5, 3)
X, Y, Z = np.ogrid[-16:16.1:0.5, -16:16.1:0.5, -18:18.1:3]
RADII = np.sqrt(X**2 + Y**2 + (Z - 0.7) ** 2)
BALL_VOLUME, BALL_AREA = 4 / 3 * np.pi * 12**3, 4 * np.pi * 12**2


def thick(data, **fields):
    return mc.Volume(data, THICK, (-16, -16, -18), **fields)


def test_values_follow_scipys_monotone_cubic_on_uneven_steps():
    data, heights = noise((3, 4, 12)).astype(float), np.cumsum(0.5 + noise((12,)).astype(float))
    found = mc.Volume(data, coordinates=(range(3), range(4), heights)).resampled((1, 1, 0.2))
    places = heights[0] + 0.2 * np.arange(found.data.shape[2])
    inner = (places > heights[1]) & (places < heights[-2])  # its ends have another rule
    expected = PchipInterpolator(heights, data, axis=2)(places[inner])
    np.testing.assert_allclose(found.data[..., inner], expected, atol=1e-12)
    assert heights[-1] - 0.2 < places[-1] <= heights[-1]


def test_thick_slices_give_a_smoother_ball_of_the_right_volume():
    volume = thick((1000 / (1 + np.exp(RADII - 12))).astype(np.int16))
    before, after = (mc.extract(one, 500) for one in (volume, volume.resampled(0.5)))
    errors = [np.std(np.linalg.norm(m.vertices - (0, 0, 0.7), axis=1)) for m in (before, after)]
    assert after.volume == pytest.approx(BALL_VOLUME, rel=0.005) and errors[1] < errors[0]


def test_a_step_does_not_ring():
    data = np.where(RADII < 9, 1000, 0) + noise(RADII.shape) / 100
    found = thick(data).resampled(0.4).data
    assert data.min() <= found.min() and found.max() <= data.max()
    line = found[40, 40, 46:]
    assert np.diff(line).max() < 0.01


def test_a_linear_field_keeps_its_place_on_an_oblique_grid_with_shifted_slices():
    affine = np.block([[TURN * (1, -0.7, 2.5), np.ones((3, 1))], [0, 0, 0, 1]])
    volume = mc.Volume(
        np.zeros((9, 10, 8)), affine=affine, unit="mm", space="LPS", scale=2, offset=1
    )
    shifts = np.outer(np.arange(8), (0.2, -0.1, 0)) + np.outer(noise((8,)), (0, 0, 0.4))
    shifts[:, :2] = np.outer(np.arange(8) + shifts[:, 2], (0.2, -0.1))
    volume._layers = Layers.of_slices((9, 10, 8), shifts)
    points = (np.moveaxis(np.indices((9, 10, 8)), 0, -1) + shifts) @ affine[:3, :3].T + 1
    volume.data[...] = points @ (1, 2, 3)
    level, found = 2 * np.median(volume.data) + 1, volume.resampled("0.06cm")
    np.testing.assert_allclose(found.spacing, 0.6)
    mesh = mc.extract(found, level)
    np.testing.assert_allclose(2 * mesh.vertices @ (1, 2, 3) + 1, level, atol=0.01)
    assert (mesh.unit, mesh.space) == ("mm", "LPS") and len(mesh.faces)


def test_three_spacings_are_for_x_y_and_z_whatever_the_arrays_order():
    found = mc.Volume(noise((5, 6, 7)), axes="zxy").resampled((0.5, 0.25, 2))
    assert (found.spacing.tolist(), found.data.shape) == ([2, 0.5, 0.25], (3, 11, 25))


def test_missing_samples_keep_their_extent():
    data = np.where(RADII < 12, 20 - RADII, np.nan)
    found = thick(data).resampled(0.5).data
    np.testing.assert_array_equal(found[..., ::6], data)
    assert np.isfinite(found).sum() == 6 * np.isfinite(data).sum()


def test_a_lazy_volume_stays_lazy_and_meshes_alike():
    data = noise((20, 22, 9))
    lazy = mc.Volume(dask.array.from_array(data, chunks=8), (1, 1, 2)).resampled(0.7)
    eager = mc.Volume(data, (1, 1, 2)).resampled(0.7)
    assert not isinstance(lazy.data, np.ndarray)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(lazy.data)), eager.data)
    assert_same_surface(mc.extract(lazy, 0.5, brick=11), mc.extract(eager, 0.5))


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32])
def test_a_mask_stays_a_mask_and_loses_its_terraces(dtype):
    mask = (RADII < 12).astype(dtype)
    found = thick(mask).resampled(0.5)
    assert found.data.dtype == dtype and {*np.unique(found.data)} == {0, 1}
    np.testing.assert_array_equal(found.data[..., ::6], mask)
    assert found.data.sum() / 8 == pytest.approx(BALL_VOLUME, rel=0.02)
    nearest = mc.Volume(np.repeat(mask, 6, axis=2), 0.5)
    smooth, terraced = (mc.extract(one, 0.5, blur=1).area for one in (found, nearest))
    assert smooth < 1.03 * BALL_AREA < 1.1 * BALL_AREA < terraced


def test_labels_gain_no_value_between_them_and_thin_ones_keep_their_volume():
    labels = np.where(RADII < 12, np.where(X + Z / 2 < 0, 3, 40), 0).astype(np.int16)
    labels[2:60, 3, 4], labels[30:32, 30:32, 2:11] = 7, 9
    found = thick(labels).resampled(0.5).data
    assert np.unique(found).tolist() == [0, 3, 7, 9, 40]
    for label in (3, 7, 9, 40):
        assert (found == label).sum() == pytest.approx(6 * (labels == label).sum(), rel=0.05)


def test_overlapping_segments_stay_whole():
    big, small = RADII < 12, RADII < 8
    volume = thick(np.where(small, 2, big).astype(np.uint8))
    volume._segments = {
        1: Segment("big", None, tuple(map(range, big.shape)), big),
        2: Segment("in"),
    }
    meshes = mc.extract_labels(volume.resampled(0.5))
    assert (meshes[1].name, len(meshes[1].split())) == ("big", 1)
    assert meshes[1].volume == pytest.approx(BALL_VOLUME, rel=0.02)


@pytest.mark.parametrize(
    ("spacing", "message"),
    [(0, "positive"), ((1, 2), "or three"), (99, "more than the volume's side"), (1e-9, "limits")],
)
def test_a_bad_spacing_is_refused(spacing, message):
    with pytest.raises(mc.Error, match=message):
        thick(RADII).resampled(spacing)


@pytest.mark.parametrize("length", ["2mm", "0.2 cm", "2000µm"])
def test_a_blur_of_a_length_is_as_wide_along_every_axis(length):
    data = (RADII < 9).astype(np.float32)
    expected = thick(ndimage.gaussian_filter(data, np.divide(2, THICK), mode="nearest"))
    found = mc.extract(thick(data, unit="mm"), 0.2, blur=length, brick=40)
    sizes = [np.ptp(mesh.vertices, axis=0) for mesh in (found, mc.extract(expected, 0.2))]
    np.testing.assert_allclose(*sizes, rtol=0.003)


@pytest.mark.parametrize(
    ("volume", "blur", "message"),
    [
        (thick(RADII), "2mm", "unit is not stated"),
        (thick(RADII, unit="mm"), "-2mm", "from 0"),
        (thick(RADII, unit="nm"), "2mm", "the limit is 1,000"),
        (mc.Volume(noise((3, 3, 3)), coordinates=[(0, 1, 3)] * 3, unit="mm"), "1mm", "--resample"),
    ],
)
def test_a_blur_that_cannot_be_measured_is_refused(volume, blur, message):
    with pytest.raises(mc.Error, match=message):
        mc.extract(volume, blur=blur)
