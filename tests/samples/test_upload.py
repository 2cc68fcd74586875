"""An array of any layout reaches the texture whole, by NumPy or by the pass that a GPU takes."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcubes_gpu.core.worker import share_out
from mcubes_gpu.gl import Device
from mcubes_gpu.samples import upload
from mcubes_gpu.samples.texture import texel_counts
from tests.drivers import NOT_IN_4_1

LAYOUTS = {
    **{
        f"axes {order}": lambda a, order=order: (
            a.transpose(order).copy().transpose(np.argsort(order))
        )
        for order in itertools.permutations(range(3))
    },
    "gaps": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "Fortran with gaps": lambda a: np.asfortranarray(np.pad(a, 1))[1:-1, 1:-1, 1:-1],
    "Fortran reversed": lambda a: np.asfortranarray(a[::-1])[::-1],
    "Fortran big-endian": lambda a: np.asfortranarray(a, a.dtype.newbyteorder(">")),
}


@pytest.fixture(scope="module", params=["NumPy", "a pass"])
def own(device, request):
    """A device that cuts even these small arrays into slabs and chunks."""
    if request.param == "a pass" and not device.capabilities.has_compute:
        pytest.skip(NOT_IN_4_1)
    made = Device(device.ctx)
    made.sizes = replace(made.sizes, repacks=request.param == "a pass", upload_bytes=9000)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(upload, "_FEW_BYTES", 0)
        patch.setattr(upload, "_CHUNK", 700)
        patch.setattr(upload, "_QUICK_SEARCH_BYTES", 2000)
        yield made
    made.release()


def uploaded(device, data, dtype, convert=None):
    """The texture's samples, and whether the upload reported a NaN."""
    texels = texel_counts(data.shape, dtype)
    with device.arena() as arena:
        texture, found = arena.volume(texels), np.empty((*data.shape[:2], 16 * texels[0]), "u1")
        texture.write(np.zeros_like(found))
        device.submitter.uploaded()
        has_nan = upload.upload(device, texture, dtype, data, convert)
        device.read(texture, found)
    return found.view(dtype)[:, :, : data.shape[2]], has_nan


@settings(max_examples=60)
@given(
    shape=st.tuples(*[st.sampled_from([2, 3, 7, 16, 17, 32, 67, 130])] * 3),
    dtype=st.sampled_from(["u1", "i2", "f4"]),
    layout=st.sampled_from(list(LAYOUTS)),
)
def test_every_sample_arrives(own, shape, dtype, layout):
    data = np.random.default_rng(0).integers(1, 30_000, shape).astype(dtype)
    np.testing.assert_array_equal(uploaded(own, LAYOUTS[layout](data), data.dtype)[0], data)


@pytest.mark.parametrize("order", "CF")
def test_samples_are_converted_on_the_way(own, order):
    data = np.asarray(np.random.default_rng(0).random((37, 9, 70)), order=order)
    found, _ = uploaded(own, data, np.dtype("u1"), lambda out, part: np.copyto(out, part > 0.5))
    np.testing.assert_array_equal(found, data > 0.5)


def finds_nan(device, data):
    samples, has_nan = uploaded(device, data, np.dtype("f4"))
    np.testing.assert_array_equal(samples, data)
    return has_nan


@settings(max_examples=100)
@given(
    shape=st.tuples(*[st.sampled_from([2, 3, 7, 16, 17, 67])] * 3),
    place=st.tuples(*[st.sampled_from([0, 0.3, 0.5, 0.8, 1])] * 3),
    dtype=st.sampled_from(["f4", "f8"]),
    layout=st.sampled_from(list(LAYOUTS)),
)
def test_one_nan_is_found_anywhere(own, shape, place, dtype, layout):
    data = np.full(shape, -np.inf, dtype)
    assert not finds_nan(own, LAYOUTS[layout](data))
    data[tuple(int(share * (side - 1)) for share, side in zip(place, shape, strict=True))] = np.nan
    assert finds_nan(own, LAYOUTS[layout](data))


@pytest.mark.parametrize("order", "CF")
def test_nan_in_a_rows_padding_is_no_missing_sample(own, order, monkeypatch):
    def all_bits_set(shape, dtype):
        return np.full(shape, -1, f"i{np.dtype(dtype).itemsize}").view(dtype)

    monkeypatch.setattr(np, "empty", all_bits_set)
    assert not finds_nan(own, np.ones((9, 21, 13), order=order))


@pytest.mark.parametrize("overflowing", [0, 63])
def test_every_thread_keeps_the_callers_errstate(overflowing):
    def work(steps):
        np.float32([1e38 if overflowing in steps else 1]) * np.float32(1e9)

    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        share_out(work, range(64))
