"""Arrays of every type and layout, and Python functions."""

import numpy as np
import pytest
from skimage.filters import threshold_otsu

import mcubes_gpu as mc
from tests import oracle
from tests.oracle import assert_same_mesh, dot, noise

OCTAHEDRON = oracle.crossings(dot(), 0.5)


@pytest.mark.parametrize(
    "dtype", ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]
)
def test_every_real_type_gives_the_octahedron_unasked(dtype):
    oracle.assert_same_points(mc.extract(dot(dtype)).vertices, OCTAHEDRON, 0)


@pytest.mark.parametrize(
    ("low", "high", "dtype", "level"),
    [
        (0, 255, "u1", None),
        (-128, 127, "i1", None),
        (-32768, 32767, "i2", -0.5),
        (1e9, 1e9 + 1, "f8", 1e9 + 0.5),
        (2**30, 2**30 + 1, "i4", None),
        (2**63, 2**63 + 2, "u8", 2**63 + 1),
        (-(2**62), -(2**62) + 2, "i8", None),
        (0, 1e-300, "f8", None),
        (-1e308, 1e308, "f8", 0),
        (-3e38, 3e38, "f4", 0),
    ],
)
def test_no_precision_is_lost_on_the_way_to_the_gpu(low, high, dtype, level):
    data = np.full((3, 3, 3), low, dtype)
    data[1, 1, 1] = high
    oracle.assert_same_points(mc.extract(data, level).vertices, OCTAHEDRON, 1e-6)


def test_a_level_between_two_float32_values_is_not_rounded():
    data = dot() * np.float32(0.1)  # a little above 0.1
    assert len(mc.extract(data, 0.1).faces) == 8
    assert len(mc.extract(data, float(data.max()) + 1e-12).faces) == 0


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8"])
@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        lambda a: a[::-1, :, ::-1],
        lambda a: a[::2, 1:, ::3].transpose(1, 2, 0),
        lambda a: a.astype(a.dtype.newbyteorder(">")),
    ],
)
def test_any_layout_gives_the_mesh_of_a_plain_copy(arrange, dtype):
    data = arrange((noise((70, 66, 48)) ** 9 * 100).astype(dtype))
    data.flags.writeable = False
    assert_same_mesh(mc.extract(data, 80), mc.extract(np.ascontiguousarray(data, dtype), 80))


@pytest.mark.parametrize("scale", [0.25, -0.25])
def test_levels_are_in_real_values(scale):
    stored = (noise((6, 7, 8)) * 200).astype(np.uint8)
    level = 100 * scale + 3
    found = mc.extract(mc.Volume(stored, scale=scale, offset=3), level)
    expected = mc.extract(stored * scale + 3, level)
    np.testing.assert_array_equal(found.faces, expected.faces)
    np.testing.assert_allclose(found.vertices, expected.vertices, atol=1e-5)
    np.testing.assert_allclose(found.normals, expected.normals, atol=1e-4)


@pytest.mark.parametrize("dtype", ["i2", "f4"])
def test_the_default_level_is_otsus(dtype):
    data = (noise((20, 20, 20)) * 60 + 90 * (noise((20, 20, 20), 1) > 0.7) - 40).astype(dtype)
    with mc.Isosurface(data) as surface:
        assert surface.level == pytest.approx(threshold_otsu(data), abs=0.6)


def test_a_label_is_meshed_as_its_mask():
    data = (noise((9, 9, 9)) * 5).astype(np.int32)
    assert_same_mesh(mc.extract(data, label=3), mc.extract(data == 3))
    assert len(mc.extract(data.astype(np.uint8), label=259).faces) == 0


def test_axes_can_be_named():
    data = noise((4, 5, 6))
    found = mc.extract(mc.Volume(data, spacing=(1, 2, 3), axes="zyx"), 0.5)
    oracle.assert_same_points(found.vertices, oracle.crossings(data.T, 0.5) * (1, 2, 3), 4e-3)


def test_a_function_is_sampled_like_linspace_with_sides_in_proportion():
    seen = []
    mc.extract(lambda *p: seen.append(p) or p[0], bounds=((0, 0, 0), (4, 2, 1)), resolution=40)
    for found, high, count in zip(seen[0], (4, 2, 1), (40, 20, 10), strict=True):
        np.testing.assert_array_equal(np.unique(found), np.linspace(0, high, count))


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (np.zeros((4, 4)), {}, "must be 3D"),
        (np.zeros((4, 1, 4)), {}, "at least 2"),
        (np.zeros((2, 2, 2), complex), {}, "real numbers"),
        (dot(), {"resolution": 8}, "its own grid"),
        (dot(), {"level": np.inf}, "finite"),
        (dot(), {"inside": "left"}, "above, below"),
        (dot(), {"level": 1, "label": 1}, "not both"),
        ("sphere", {"resolution": 1}, "at least 2"),
        ("sphere", {"resolution": 7.5}, "whole numbers"),
        ("sphere", {"bounds": (1, -1)}, "below the high"),
        (lambda x, y: x, {"resolution": 4}, "three NumPy arrays"),
        (lambda x, y, z: x[0], {"resolution": 4}, "shaped like its arguments"),
    ],
)
def test_a_bad_value_is_an_error_and_a_value_error(source, options, message):
    with pytest.raises(mc.Error, match=message) as caught:
        mc.extract(source, **options)
    assert isinstance(caught.value, ValueError)
