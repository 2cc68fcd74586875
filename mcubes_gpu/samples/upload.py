"""Uploads of an array of any layout into the sample texture, one slab at a time.

A C-order array whose rows are whole texels is uploaded unchanged. On a GPU, a pass repacks other
layouts. NumPy does the rest: it converts samples, makes views contiguous, and repacks elsewhere.
"""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

import moderngl
import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.core.worker import aside, share_out
from mcubes_gpu.gl import Device, Pass, Span

Convert = Callable[[Array, Array], None]  # convert(out, samples)

TEXEL_BYTES = 16
_CACHE_LINE = 64
_CHUNK = 1 << 17  # samples per NumPy call, so that temporaries stay in the cache
_FEW_BYTES = 1 << 20  # below this, NumPy repacks faster than the pass compiles
_QUICK_SEARCH_BYTES = 1 << 22  # below this, a search for NaN is quicker than waking a thread


def upload(
    device: Device,
    texture: moderngl.Texture3D,
    dtype: np.dtype[Any],
    data: Array,
    convert: Convert | None,
) -> bool:
    """Write `data` as `dtype`, and say whether any sample is NaN.

    `convert` replaces a plain cast, and may run on any thread.
    """
    may_have_nan, has_nan = _may_have_nan(data, dtype), False
    for slab, length, write in _writes(device, texture, dtype, data, convert):
        if has_nan or not may_have_nan:
            write()
        elif slab.nbytes < _QUICK_SEARCH_BYTES:
            write()
            has_nan = _has_nan(slab, length)
        else:  # the driver copies on only one core
            search = aside(functools.partial(_has_nan, slab, length))
            write()
            has_nan = search.result()
    return has_nan


def _may_have_nan(data: Array, dtype: np.dtype[Any]) -> bool:
    return dtype.kind == data.dtype.kind == "f"


def _has_nan(slab: Array, length: int) -> bool:
    """Whole rows are three times as quick to search, but their padding may hold anything."""
    return math.isnan(slab.min()) and math.isnan(slab[:, :, :length].min())


def _writes(
    device: Device,
    texture: moderngl.Texture3D,
    dtype: np.dtype[Any],
    data: Array,
    convert: Convert | None,
) -> Iterator[tuple[Array, int, Callable[[], None]]]:
    """Yield each contiguous slab, its rows' length without padding, and a call that writes it."""
    may_repack = device.sizes.repacks and data.size * dtype.itemsize >= _FEW_BYTES
    is_fortran = abs(data.strides[0]) < abs(data.strides[2])
    write = functools.partial(device.write_volume, texture)
    repack = functools.partial(_repack, device, texture)
    depth, _, length = data.shape
    if is_fortran and may_repack:
        for first, slab in _slabs(device, data.T, dtype, convert, TEXEL_BYTES // dtype.itemsize):
            yield slab, depth, functools.partial(repack, slab, first, transposed_length=depth)
    elif is_fortran:
        for first, slab in _transposed_slabs(device, data, dtype, convert):
            yield slab, length, functools.partial(write, slab, (0, first, 0))
    else:
        for first, slab in _slabs(device, data, dtype, convert, padded=not may_repack):
            if slab.shape[2] * slab.itemsize % TEXEL_BYTES:
                yield slab, length, functools.partial(repack, slab, first)
            else:
                yield slab, length, functools.partial(write, slab, (0, 0, first))


def _repack(
    device: Device, texture: moderngl.Texture3D, slab: Array, first: int, transposed_length: int = 0
) -> None:
    """Upload a slab's raw bytes, and repack them into texels with a pass.

    For a slab of a transposed array, `transposed_length` is its row length without padding.
    """
    (slices, rows, length), per_texel = slab.shape, TEXEL_BYTES // slab.itemsize
    defines = {
        "SAMPLE_BITS": 8 * slab.itemsize,
        "ALIGNED": int(not length % per_texel),
        "TRANSPOSED": int(bool(transposed_length)),
    }
    texels = -(-length // per_texel)
    extent = (
        (texels, -(-slices // per_texel), rows) if transposed_length else (texels, rows, slices)
    )
    with device.arena() as arena:
        size = (slab.nbytes // TEXEL_BYTES + 3) * TEXEL_BYTES  # the pass reads past the last row
        device.write_buffer(buffer := arena.buffer(size), slab)
        inputs = {
            "Slab": Span(buffer, 0, size),
            "slab_counts": (length, rows, slices),
            "first_slice": first,
            "volume": texture,
            "volume_depth": transposed_length,
        }
        device.run(Pass("samples/repack.pass.glsl", defines), extent, inputs, {})


def _slabs(
    device: Device,
    data: Array,
    dtype: np.dtype[Any],
    convert: Convert | None,
    step: int = 1,
    padded: bool = False,
) -> Iterator[tuple[int, Array]]:
    """Yield (first index, contiguous slab) along axis 0. Each index is a multiple of `step`."""
    length = _padded_length(data, dtype)
    is_ready = data.flags.c_contiguous and data.dtype == dtype and convert is None
    is_direct = is_ready and not (padded and length != data.shape[2])
    slice_bytes = data.shape[1] * length * dtype.itemsize
    thickness = max(1, device.sizes.upload_bytes // slice_bytes // step) * step
    if not is_direct:
        staging = np.empty((min(thickness, len(data)), data.shape[1], length), dtype)
    for first in range(0, len(data), thickness):
        device.submitter.stop_if_cancelled()
        slab = data[first : first + thickness]
        if is_direct:
            yield first, slab
            continue
        out, chunk = staging[: len(slab)], max(1, _CHUNK // slab[0].size)
        share_out(functools.partial(_fill, out, slab, convert, chunk), range(0, len(slab), chunk))
        yield first, out


def _fill(out: Array, slab: Array, convert: Convert | None, chunk: int, starts: range) -> None:
    if convert is None:  # a cast has no temporaries
        starts, chunk = starts[:1], len(starts) * chunk
    for start in starts:
        _convert(out[start : start + chunk], slab[start : start + chunk], convert)


def _transposed_slabs(
    device: Device, data: Array, dtype: np.dtype[Any], convert: Convert | None
) -> Iterator[tuple[int, Array]]:
    """Yield C-order slabs of a Fortran-order array, cut along axis 1 to keep its rows whole."""
    (depth, height, _), length = data.shape, _padded_length(data, dtype)
    chunk = min(height, max(1, _CHUNK // (depth * length)))
    chunk_bytes = depth * chunk * length * dtype.itemsize
    thickness = max(1, device.sizes.upload_bytes // chunk_bytes) * chunk
    staging = np.empty(depth * min(thickness, height) * length, dtype)
    for first in range(0, height, thickness):
        device.submitter.stop_if_cancelled()
        slab = data[:, first : first + thickness]
        out = staging[: depth * slab.shape[1] * length].reshape(depth, -1, length)
        starts = range(0, slab.shape[1], chunk)
        share_out(functools.partial(_transpose, out, slab, convert, chunk), starts)
        yield first, out


def _transpose(out: Array, slab: Array, convert: Convert | None, chunk: int, starts: range) -> None:
    scratch = _scratch_planes(slab, chunk)
    for start in starts:
        planes = scratch[:, : slab.shape[1] - start]
        planes[...] = slab[:, start : start + chunk]
        _convert(out[:, start : start + chunk], planes, convert)


def _scratch_planes(data: Array, count: int) -> Array:
    """Allocate Fortran-order room for `data[:, :count]` that is quick to read along axis 2.

    That stride is an odd number of cache lines: a power of two would thrash a few cache sets.
    """
    first, _, last = data.shape
    lines = -(-first * count * data.itemsize // _CACHE_LINE) | 1
    rows = np.empty((last, lines * _CACHE_LINE // data.itemsize), data.dtype)
    return rows[:, : first * count].reshape(last, count, first).T


def _convert(padded: Array, samples: Array, convert: Convert | None) -> None:
    if convert is None:
        padded[:, :, : samples.shape[2]] = samples
    else:
        convert(padded[:, :, : samples.shape[2]], samples)


def _padded_length(data: Array, dtype: np.dtype[Any]) -> int:
    return int(data.shape[2] + -data.shape[2] % (TEXEL_BYTES // dtype.itemsize))
