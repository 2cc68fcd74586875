"""Getting each brick's samples: here, while the one before it is meshed, or on a worker."""

import contextlib
import copy
import functools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Box, store
from mcubes_gpu.core.box import overlap, shape_of, slices, tiles
from mcubes_gpu.core.lazy import Selection, mapping_of, zarr_folder
from mcubes_gpu.core.worker import Worker
from mcubes_gpu.sources.base import Sides

_MAX_HALO_BYTES = 200 << 20


def read_ahead(reader: "Reader", boxes: Sequence[Box]) -> Iterator[Array]:
    ready = reader.read(boxes[0])
    with contextlib.closing(Worker("mcubes-gpu-reader")) as ahead:
        for box in boxes[1:]:
            coming = ahead.submit(reader.read, box)
            yield ready
            ready = coming.result()
    yield ready


class Reader:
    """A box is one block, and a halo in the blocks before it. Halos are kept from when their
    blocks were read, so that no chunk is decoded, and no sample worked out, twice."""

    def __init__(self, data: Any, dtype: np.dtype[Any], steps: Sides, halo: Sides) -> None:
        self._data, self._dtype, self._steps = data, dtype, steps
        self._thicknesses = [2 * width + 1 for width in halo]
        self._thicknesses[2] += 3  # a box starts on a whole texel
        self._halos: dict[Sides, list[tuple[Box, Array]]] = {}
        self._kept = 0

    def read(self, box: Box) -> Array:
        if not store.is_lazy(self._data):
            return store.read(self._data, box)
        array, halos = np.empty(shape_of(box), self._dtype), self._halos
        parts = tiles(box, self._steps)
        first_needed = self._block(parts[0])[:1]
        for part in parts:
            array[slices(part, box)] = self._read_tile(part)
        while halos and (self._kept > _MAX_HALO_BYTES or next(iter(halos)) < first_needed):
            self._kept -= sum(halo.nbytes for _, halo in halos.pop(next(iter(halos))))
        return array

    def _block(self, tile: Box) -> Sides:
        return tuple(r.start // step for r, step in zip(tile, self._steps, strict=True))

    def _read_tile(self, tile: Box) -> Array:
        halos = self._halos.setdefault(self._block(tile), [])
        for box, halo in halos:
            if overlap(box, tile) == tile:
                return halo[slices(tile, box)]
        array = store.read(self._data, tile, self._dtype)
        for axis, thickness in enumerate(self._thicknesses):
            if tile[axis].stop < self._data.shape[axis]:
                box = (*tile[:axis], tile[axis][-thickness:], *tile[axis + 1 :])
                halos.append((box, array[slices(box, tile)].copy()))
                self._kept += halos[-1][1].nbytes
        return array


def for_worker(data: Any, box: Box) -> Any:
    """The samples of `box`, or a Dask collection that the cluster works them out from."""
    from dask.base import is_dask_collection
    from dask.delayed import delayed

    data = portable(data)
    if is_dask_collection(data):
        return delayed(functools.partial(store.checked_slice, box=box))(data[slices(box)])
    if store.is_lazy(data):
        return delayed(functools.partial(store.read, data, box))()
    return np.ascontiguousarray(store.read(data, box))


def portable(data: Any) -> Any:
    """Pickling would copy a memory map whole, and refuse an HDF5 dataset. These go by name."""
    if isinstance(data, Selection):
        data = copy.copy(data)
        data.array = portable(data.array)
    elif (mapping := mapping_of(data)) is not None and mapping.filename:
        start = mapping.offset + data.ctypes.data - mapping.ctypes.data
        return _Mapped(str(mapping.filename), data.shape, data.dtype, start, data.strides)
    elif type(data).__module__.startswith("h5py."):
        path = os.path.abspath(data.file.filename)
        return _Dataset(path, data.name, data.shape, data.dtype, data.chunks)
    elif (folder := zarr_folder(data)) is not None:
        import zarr

        return zarr.open_array(folder.resolve(), mode="r") if folder.is_dir() else data
    return data


@dataclass(frozen=True)
class _Mapped:
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    start: int
    strides: tuple[int, ...]

    def __getitem__(self, box: Any) -> Array:
        file = np.memmap(self.name, mode="r")
        return np.array(np.ndarray(self.shape, self.dtype, file, self.start, self.strides)[box])


@dataclass(frozen=True)
class _Dataset:
    path: str
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    chunks: tuple[int, ...] | None

    def __getitem__(self, box: Any) -> Any:
        import h5py

        with h5py.File(self.path, "r", locking=False) as file:
            return file[self.name][box]
