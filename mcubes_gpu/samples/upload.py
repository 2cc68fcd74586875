"""Uploads of an array of any layout into the sample texture, one slab at a time.

A C-order array whose rows are whole texels is uploaded unchanged. On a GPU, a pass repacks other
layouts. NumPy does the rest: it converts samples, makes views contiguous, and repacks elsewhere.
"""

import functools
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import moderngl
import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.core.worker import share_out, started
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
    search = _NanSearch(is_needed=dtype.kind == data.dtype.kind == "f")
    may_repack = device.sizes.repacks and data.size * dtype.itemsize >= _FEW_BYTES
    is_fortran = abs(data.strides[0]) < abs(data.strides[2])
    if is_fortran and may_repack:
        step = TEXEL_BYTES // dtype.itemsize
        for first, slab in _slabs(device, data.T, dtype, convert, search, step):
            _repack(device, texture, slab, first, transposed_length=len(data))
    elif is_fortran:
        for first, slab in _transposed_slabs(device, data, dtype, convert, search):
            _write(texture, slab, (0, first, 0))
    else:
        for first, slab in _slabs(device, data, dtype, convert, search, padded=not may_repack):
            if slab.shape[2] * slab.itemsize % TEXEL_BYTES:
                _repack(device, texture, slab, first)
            else:
                _write(texture, slab, (0, 0, first))
    return search.has_found


@dataclass
class _NanSearch:
    """A search of an array's parts, which any thread may add to."""

    is_needed: bool
    has_found: bool = False

    def look_in(self, padded: Array, length: int) -> None:
        """Whole rows are three times as quick to search, but their padding may hold anything."""
        if self.is_needed and math.isnan(padded.min()) and math.isnan(padded[..., :length].min()):
            self.has_found = True

    @contextmanager
    def meanwhile(self, data: Array) -> Iterator[None]:
        """Search on another core, since the driver copies on only one."""
        look = functools.partial(self.look_in, data, data.shape[2])
        is_long = self.is_needed and data.nbytes >= _QUICK_SEARCH_BYTES
        finish = started(look).result if is_long else look
        yield
        finish()


def _write(texture: moderngl.Texture3D, slab: Array, corner: tuple[int, int, int]) -> None:
    depth, height, length = slab.shape
    texture.write(slab, viewport=(*corner, length * slab.itemsize // TEXEL_BYTES, height, depth))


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
        (buffer := arena.buffer(size)).write(slab)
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
    search: _NanSearch,
    step: int = 1,
    padded: bool = False,
) -> Iterator[tuple[int, Array]]:
    """Yield (first index, contiguous slab) along axis 0. Each index is a multiple of `step`."""
    length = _padded_length(data, dtype)
    is_ready = data.flags.c_contiguous and data.dtype == dtype and convert is None
    slice_bytes = data.shape[1] * length * dtype.itemsize
    thickness = max(1, device.sizes.upload_bytes // slice_bytes // step) * step
    if is_ready and not (padded and length != data.shape[2]):
        with search.meanwhile(data):
            for first in range(0, len(data), thickness):
                device.submitter.stop_if_cancelled()
                yield first, data[first : first + thickness]
        return
    staging = np.empty((min(thickness, len(data)), data.shape[1], length), dtype)
    for first in range(0, len(data), thickness):
        device.submitter.stop_if_cancelled()
        slab = data[first : first + thickness]
        out, chunk = staging[: len(slab)], max(1, _CHUNK // slab[0].size)
        fill = functools.partial(_fill, out, slab, convert, search)
        share_out(fill, range(0, len(slab), chunk))
        yield first, out


def _fill(
    out: Array, slab: Array, convert: Convert | None, search: _NanSearch, starts: range
) -> None:
    chunk = starts.step * (1 if convert else len(starts))  # a cast has no temporaries
    for start in range(starts.start, starts.stop, chunk):
        _convert(out[start : start + chunk], slab[start : start + chunk], convert)
    search.look_in(out[starts.start : starts.stop], slab.shape[2])


def _transposed_slabs(
    device: Device, data: Array, dtype: np.dtype[Any], convert: Convert | None, search: _NanSearch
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
        transpose = functools.partial(_transpose, out, slab, convert, search)
        share_out(transpose, range(0, slab.shape[1], chunk))
        yield first, out


def _transpose(
    out: Array, slab: Array, convert: Convert | None, search: _NanSearch, starts: range
) -> None:
    chunk = starts.step
    scratch = _scratch_planes(slab, chunk)
    for start in starts:
        planes = scratch[:, : slab.shape[1] - start]
        planes[...] = slab[:, start : start + chunk]
        _convert(out[:, start : start + chunk], planes, convert)
    search.look_in(out[:, starts.start : starts.stop], slab.shape[2])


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
