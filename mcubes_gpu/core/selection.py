"""One 3D volume out of a lazy array that may have more axes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mcubes_gpu.formats.volumes.options import COLOUR, ReadOptions, Scan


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


def bare(array: Any, name: str, request: ReadOptions) -> Scan:
    """An array that says nothing of its axes. Of more than three, the first is time."""
    shape, fixed, timepoints = array.shape, {}, 1
    for axis in [axis for axis, count in enumerate(shape) if count == 1][: max(len(shape) - 3, 0)]:
        fixed[axis] = 0
    free = [axis for axis in range(len(shape)) if axis not in fixed]
    if len(free) == 4:
        if shape[free[-1]] <= 4 < shape[free[0]]:
            raise ValueError(COLOUR.format(shape[free[-1]]))
        timepoints = shape[free[0]]
        fixed[free[0]] = request.time_index(timepoints)
    return Scan(Selection(array, fixed, name), axes=None, timepoints=timepoints)
