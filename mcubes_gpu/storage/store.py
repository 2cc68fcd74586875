"""Reading a volume's data a box at a time.

The data are a NumPy array, or *lazy*: anything else with `shape`, `dtype` and slicing.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Box, Error, InputError, cause_of, check_memory, printable, track
from mcubes_gpu.core.box import box_of, describe_box, shape_of, size_of, slices, tiles
from mcubes_gpu.core.tensors import on_host
from mcubes_gpu.storage.lazy import LazyView, in_memory, mapping_of, zarr_folder

_BLOCK = 1 << 24  # samples in a block, ideally
_MAX_BLOCK_SAMPLES = 1 << 27
_MIN_BLOCK_SIDE = 16  # keeps the overlap of neighbouring blocks small
MAX_TEXTURE_SIDE = 2048  # a 3D texture size that every device supports


def is_lazy(data: object) -> bool:
    if isinstance(data, np.ndarray | np.generic) or not hasattr(data, "__getitem__"):
        return False
    try:
        return hasattr(data, "shape") and bool(np.dtype(data.dtype).itemsize)  # type: ignore[attr-defined]
    except (AttributeError, TypeError):  # another library's tensor, which `on_host` converts
        return False
    except Exception as error:  # a dataset whose file is closed, say
        raise InputError(f"Cannot read this {type(data).__name__}. {cause_of(error)}") from error


def stored_type(data: Any) -> np.dtype[Any]:
    """Return the dtype that reading gives. A lazy array that scales samples may state another."""
    dtype: np.dtype[Any] = (read(data, box_of((2, 2, 2))) if is_lazy(data) else data).dtype
    return dtype


def read(data: Any, box: Box, dtype: np.dtype[Any] | None = None) -> Array:
    """Read the samples in `box`. A lazy array's must cast safely to `dtype`, if given."""
    if not is_lazy(data):
        return in_memory(data[slices(box)])
    check_memory(size_of(box) * np.dtype(data.dtype).itemsize, f"Reading {describe_box(box)}")
    try:
        array = _sliced(data, box)
        if dtype is not None and not np.can_cast(array.dtype, dtype):
            raise ValueError(f"these are masked or {array.dtype}, but the first were {dtype}")
        return array
    except (Error, MemoryError):
        raise
    except Exception as error:  # a store can fail in any way
        raise InputError(f"Cannot read {_failing_part(data, box)}. {cause_of(error)}") from error


def window(data: Any, box: Box) -> Any:
    """Return a view of the samples in `box`, without reading or copying them."""
    if isinstance(data, LazyView):
        return data.within(box)
    if not is_lazy(data) or hasattr(data, "dask"):
        return data[slices(box)]
    return LazyView(data, {}, _name_of(data), box)


def blocks(data: Any, description: str) -> Iterator[tuple[Box, Array]]:
    for box in track(tiles(box_of(data.shape), block_shape(data)), description):
        yield box, read(data, box)


def chunk_shape(data: Any) -> tuple[int, ...] | None:
    chunks: Any = getattr(data, "chunksize", None) or getattr(data, "chunks", None)
    if chunks is None:
        return None
    try:
        return tuple(max(1, min(int(c), n)) for c, n in zip(chunks, data.shape, strict=True))
    except (TypeError, ValueError):
        return None


def block_shape(data: Any) -> tuple[int, ...]:
    """Return a block shape of whole chunks, whole rows of a file, or whole slices of an array."""
    unit = chunk_shape(data)
    if mapping_of(data) is not None:
        fastest = np.argmin(np.abs(data.strides))
        unit = tuple(count if axis == fastest else 1 for axis, count in enumerate(data.shape))
    elif not is_lazy(data):
        unit = (1, *data.shape[1:])
    return blocks_from(unit or (1, 1, 1), data.shape)


def blocks_from(
    unit: tuple[int, ...], shape: tuple[int, ...], samples: int | None = None
) -> tuple[int, ...]:
    """Return a block shape that is a multiple of `unit`, of about the most efficient size.

    Given `samples`, return the largest block with no more than that, even if it splits `unit`.
    """
    wanted, most = samples or _BLOCK, samples or _MAX_BLOCK_SAMPLES
    if 2 * math.prod(shape) <= wanted and 4 * max(shape) <= MAX_TEXTURE_SIDE:
        return shape
    sides = [
        side if side == count <= MAX_TEXTURE_SIDE else min(side, MAX_TEXTURE_SIDE // 2)
        for side, count in zip(unit, shape, strict=True)
    ]
    while math.prod(sides) > most:
        sides[sides.index(max(sides))] = -(-max(sides) // 2)
    while growing := [
        axis
        for axis, side in enumerate(sides)
        if side < shape[axis] and 4 * side <= MAX_TEXTURE_SIDE
        if side < _MIN_BLOCK_SIDE or 2 * math.prod(sides) <= wanted
    ]:
        axis = min(growing, key=sides.__getitem__)
        sides[axis] = min(2 * sides[axis], shape[axis])
    return tuple(sides)


def _sliced(data: Any, box: Box) -> Array:
    given = data[slices(box)]
    # Zarr would silently read the missing chunks as its fill value.
    if (folder := zarr_folder(data)) is not None and not folder.is_dir():
        raise InputError(f"Cannot read {folder}: it is gone, or this machine does not have it.")
    return checked_slice(given, box)


def checked_slice(given: Any, box: Box) -> Array:
    given = given.compute() if hasattr(given, "dask") else on_host(given)
    array = np.asanyarray(given)  # keeps a mask
    if array.shape != shape_of(box) or array.dtype.kind not in "biuf":
        raise ValueError(f"it gave {array.dtype} shaped {array.shape}")
    if isinstance(array, np.ma.MaskedArray):  # netCDF masks its missing samples
        array = np.ma.filled(array.astype(np.result_type(array.dtype, np.float32)), np.nan)
    return np.asarray(array)


def _name_of(data: Any) -> str:
    return str(getattr(data, "store_path", None) or getattr(data, "name", None) or "the volume")


def _failing_part(data: Any, box: Box) -> str:
    where = _name_of(data)
    if chunks := chunk_shape(data):
        for tile in tiles(box, chunks):
            try:
                _sliced(data, tile)
            except Exception:
                index = tuple(r.start // side for r, side in zip(tile, chunks, strict=True))
                pairs = zip(index, chunks, data.shape, strict=True)
                whole = tuple(range(at * side, min((at + 1) * side, n)) for at, side, n in pairs)
                return printable(f"chunk {index} of {where}, samples {describe_box(whole)}")
    return printable(f"samples {describe_box(box)} of {where}")
