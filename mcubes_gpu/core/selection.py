"""One 3D volume out of a lazy array that may have more axes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any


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
        return self.array[
            tuple(self._fixed[a] if a in self._fixed else next(given, slice(None)) for a in axes)
        ]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self[:].astype(dtype or self.dtype, copy=False)


def zarr_folder(data: Any) -> Path | None:
    """Where a Zarr array, or a selection from one, is on disk."""
    array = data.array if isinstance(data, Selection) else data
    if not type(array).__module__.startswith("zarr.") or not hasattr(array.store, "root"):
        return None
    return Path(array.store.root, array.path)
