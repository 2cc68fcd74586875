"""Arrays that stay on disk: memory maps, and one volume out of a store with more axes."""

import mmap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core.arrays import Array


def mapping_of(array: object) -> "np.memmap[Any, Any] | None":
    """The map that `array` is a view of, if the file holds just what the array does."""
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
            return None if array.mode == "c" else array
        array = array.base
    return None


def in_memory(view: Array) -> Array:
    """Copy a view of a map, and hand back the pages, which would else add up to the whole file."""
    mapping = mapping_of(view)
    if mapping is None:
        return view
    copy = np.array(view, order="K")
    if hasattr(mmap, "MADV_DONTNEED") and isinstance(mapping.base, mmap.mmap):
        mapping.base.madvise(mmap.MADV_DONTNEED)
    return copy


class Selection:
    """`fixed` gives the index along each axis that is not one of the three."""

    def __init__(self, array: Any, fixed: Mapping[int, int], name: str) -> None:
        self.array, self.name, self.dtype = array, name, array.dtype
        self._fixed = fixed
        kept = [axis for axis in range(len(array.shape)) if axis not in fixed]
        self.shape = tuple(array.shape[axis] for axis in kept)
        self.chunks = array.chunks and tuple(array.chunks[axis] for axis in kept)

    def __getitem__(self, box: tuple[slice, ...] | slice) -> Any:
        given = iter(box if isinstance(box, tuple) else [box])
        axes = range(len(self.array.shape))
        cuts = (self._fixed[a] if a in self._fixed else next(given, slice(None)) for a in axes)
        return self.array[tuple(cuts)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self[:].astype(dtype or self.dtype, copy=False)


def zarr_folder(data: Any) -> Path | None:
    """Where a Zarr array, or a selection from one, is on disk."""
    array = data.array if isinstance(data, Selection) else data
    if not type(array).__module__.startswith("zarr.") or not hasattr(array.store, "root"):
        return None
    return Path(array.store.root, array.path)
