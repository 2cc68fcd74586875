"""The volume in a lazy array that says nothing of its axes, as HDF5 and Zarr hold them."""

from typing import Any

from mcubes_gpu.core.selection import Selection
from mcubes_gpu.core.volume import Volume
from mcubes_gpu.formats.volumes.options import COLOUR, ReadOptions


def bare(array: Any, name: str, options: ReadOptions) -> Volume:
    """Of more than three axes, the first is time."""
    shape = array.shape
    single = [axis for axis, count in enumerate(shape) if count == 1]
    fixed = dict.fromkeys(single[: max(len(shape) - 3, 0)], 0)
    free = [axis for axis in range(len(shape)) if axis not in fixed]
    if len(free) == 4:
        if shape[free[-1]] <= 4 < shape[free[0]]:
            raise ValueError(COLOUR.format(shape[free[-1]]))
        fixed[free[0]] = options.time_index(shape[free[0]])
    return options.volume(Selection(array, fixed, name), axes=None)
