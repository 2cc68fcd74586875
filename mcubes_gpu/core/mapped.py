"""Arrays that are mapped from files."""

import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray


def mapping_of(array: object) -> "np.memmap[Any, Any] | None":
    """The map that `array` is a view of, if the file holds just what the array does."""
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
            return None if array.mode == "c" else array
        array = array.base
    return None


def in_memory(view: NDArray[Any]) -> NDArray[Any]:
    """Copy a view of a map, and hand back the pages, which would else add up to the whole file."""
    mapping = mapping_of(view)
    if mapping is None:
        return view
    copy = np.array(view, order="K")
    if hasattr(mmap, "MADV_DONTNEED") and isinstance(mapping.base, mmap.mmap):
        mapping.base.madvise(mmap.MADV_DONTNEED)
    return copy
