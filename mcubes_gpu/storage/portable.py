"""Sending a brick's samples to a Dask worker, by their file's name where they have one."""

import copy
import functools
import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Box
from mcubes_gpu.core.box import slices
from mcubes_gpu.storage import store
from mcubes_gpu.storage.lazy import LazyView, mapping_of, zarr_folder


def for_worker(data: Any, box: Box) -> Any:
    """Return the samples of `box`, or a Dask task that reads them on the cluster."""
    from dask.base import is_dask_collection
    from dask.delayed import delayed

    data = portable(data)
    if is_dask_collection(data):
        return delayed(functools.partial(store.checked_slice, box=box))(data[slices(box)])
    if store.is_lazy(data):
        return delayed(functools.partial(store.read, data, box))()
    return np.ascontiguousarray(store.read(data, box))


def portable(data: Any) -> Any:
    """Replace file-backed arrays by their paths: pickle copies memory maps and refuses HDF5."""
    if isinstance(data, LazyView):
        data = copy.copy(data)
        data.array = portable(data.array)
    elif (mapping := mapping_of(data)) is not None and mapping.filename:
        start = mapping.offset + data.ctypes.data - mapping.ctypes.data
        return _Mapped(str(mapping.filename), data.shape, data.dtype, start, data.strides)
    elif type(data).__module__.startswith("h5py."):
        path = os.path.abspath(data.file.filename)
        return _Dataset(path, data.name, data.shape, data.dtype, data.chunks, os.getpid())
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
    owner: int  # the process that has the file open, and may have locked it

    def __getitem__(self, box: Any) -> Any:
        import h5py

        locking = None if os.getpid() == self.owner else False  # one process must use one setting
        with h5py.File(self.path, "r", locking=locking) as file:
            return file[self.name][box]
