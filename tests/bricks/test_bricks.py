"""However a source is cut, the mesh is the mesh of one brick."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcubes_gpu as mc
from mcubes_gpu.core import TooLargeError
from mcubes_gpu.geometry.layers import Layers
from mcubes_gpu.gl import Arena, shared_device
from tests.oracle import assert_same_surface, dot, is_closed, noise


@given(
    st.tuples(*[st.integers(2, 19)] * 3),
    st.integers(5, 14),
    st.sampled_from(["f4", "u1", ">i2", "f8", "i8"]),
    st.booleans(),
    st.sampled_from([0, 0.8]),
)
def test_any_grid_type_and_brick(shape, brick, dtype, closed, blur):
    data = (100 * noise(shape)).astype(dtype)
    options = {"closed": closed, "blur": blur}
    found = mc.extract(data, 50, brick=brick, **options)
    assert_same_surface(found, mc.extract(data, 50, **options))


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("gyroid", {"resolution": (40, 41, 70), "closed": True, "time": 1}),
        ("terrain", {"resolution": 50}),
        ("sin(9*x) * cos(7*y) = sin(5*z)", {"resolution": 45, "blur": 1}),
        (lambda x, y, z: np.sin(9 * x * y) - z, {"resolution": 40}),
        (lambda x, y, z: x * x + y * y < z, {"resolution": 40, "closed": True}),
        ((noise((30, 30, 70)) * 4).astype(int), {"label": 2, "closed": True}),
        (noise((9, 150, 150)), {"level": 0.5, "blur": 2.3, "closed": True}),
        (np.where(noise((30, 30, 30)) < 0.1, np.nan, noise((30, 30, 30), 1)), {"inside": "below"}),
        (mc.Volume(noise((20, 20, 40)), (1, -2, 3), (1e9, 0, 0), unit="m"), {}),
    ],
)
def test_any_source_bit_for_bit(source, options):
    found, whole = mc.extract(source, brick=17, **options), mc.extract(source, **options)
    assert len(whole.faces) > 1000
    assert_same_surface(found, whole)
    assert (found.unit, found.vertices.dtype) == (whole.unit, whole.vertices.dtype)


def test_the_smallest_bricks():
    data = noise((6, 7, 8))
    found = mc.extract(data, 0.5, brick=2, closed=True)
    assert is_closed(found.faces)
    assert_same_surface(found, mc.extract(data, 0.5, closed=True))


def test_uneven_slices():
    volume = mc.Volume(noise((8, 8, 40)))
    volume._layers = Layers.of_slices(
        volume.data.shape, np.random.default_rng(0).uniform(-0.3, 0.3, (40, 3))
    )
    assert_same_surface(mc.extract(volume, brick=7), mc.extract(volume))


def test_smoothing_does_not_see_the_seams():
    options = {"resolution": 30, "closed": True, "smooth": 5, "bounds": (-0.45, 0.5)}
    found = mc.extract("cayley", brick=11, **options)
    assert_same_surface(found, mc.extract("cayley", **options), tolerance=1e-5)


@pytest.mark.parametrize("axis", range(3))
def test_one_axis_beyond_the_texture_limit(axis):
    length = shared_device().capabilities.texture_3d_side * (4 if axis == 2 else 1) + 3
    data = np.zeros((3, 3, length), np.float32)
    data[1, 1, 1] = data[1, 1, -2] = 1
    mesh = mc.extract(np.moveaxis(data, 2, axis), 0.5)
    assert len(mesh.faces) == 16
    assert mesh.vertices[:, axis].max() == length - 1.5


@pytest.fixture
def textures(monkeypatch):
    """The sizes of the 3D textures that are asked for. The device refuses any above `most`."""

    class Sizes(list):
        most = np.inf

    def volume(arena, texels, create=Arena.volume):
        if 16 * np.prod(texels) > sizes.most:
            raise TooLargeError("Too large.")
        sizes.append(16 * np.prod(texels))
        return create(arena, texels)

    sizes = Sizes()
    monkeypatch.setattr(Arena, "volume", volume)
    return sizes


def test_a_source_beyond_the_budget_is_cut_unasked(cut_above, textures):
    whole = mc.extract("sphere", resolution=(40, 600, 800))
    cut_above(1 << 20)
    assert_same_surface(mc.extract("sphere", resolution=(40, 600, 800)), whole)
    assert len(textures) > 2


def test_a_device_that_runs_out_gets_smaller_bricks(textures):
    whole = mc.extract("gyroid", resolution=40, closed=True)
    textures.most = 40_000
    assert_same_surface(mc.extract("gyroid", resolution=40, closed=True), whole)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("sphere", {"resolution": 1_000_000}, "beyond the limits"),
        ("sphere", {"resolution": 20_000}, "beyond the limits"),
        ("sphere", {"resolution": (2, 2, 200_000)}, "131,072 samples a side"),
        ("sphere", {"resolution": 1000, "brick": 2}, "bricks, and the limit"),
        (dot(), {"brick": 1}, "brick must be"),
    ],
)
def test_what_is_beyond_the_limits_is_refused_before_any_work(source, options, cause, textures):
    with pytest.raises(mc.Error, match=cause):
        mc.extract(source, **options)
    assert not textures
