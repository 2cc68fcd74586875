"""A Python function as a source. NumPy samples it, and the GPU does the rest."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Floats, Indices
from mcubes_gpu.core.box import box_of, slices, tiles
from mcubes_gpu.geometry import Volume
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.samples.missing import NO_GAPS, GapLevels
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.array import ArraySource
from mcubes_gpu.sources.base import Field
from mcubes_gpu.sources.calling import Function
from mcubes_gpu.sources.options import SourceOptions


class FunctionSource(ArraySource, Field):
    def __init__(self, function: Callable[..., Any], options: SourceOptions) -> None:
        grid, low, high = options.cropped_grid(*options.corners())
        axes = list(map(np.linspace, low, high, grid.shape))
        values = self.values = Values(Function(function), axes)
        super().__init__(values.function.name, Volume(values, affine=grid.affine), values.dtype)
        self.calls_back = True

    def values_at(
        self, open_device: OpenDevice, settings: Settings, points: Array, offsets: Array
    ) -> Array:
        # Rounding must not take a point beyond the grid, where the function may be undefined.
        low, high = np.array([axis[[0, -1]] for axis in self.values.axes]).T[..., None]
        moved = ((points + offset[:, None]).clip(low, high) for offset in offsets.T)
        return np.array([self.values.function.in_batches(some) for some in moved])

    def gap_levels(self) -> GapLevels:
        """Where a function is NaN it is outside the surface, as a formula is."""
        return NO_GAPS

    def default_level(self) -> float:
        return 0.5 if self.values.is_mask() else 0.0

    def default_inside(self) -> str:
        return "above" if self.values.is_mask() else "below"


class Values:
    """A function on a grid, as a lazy array."""

    dtype = np.dtype(np.float64)

    def __init__(self, function: Function, axes: list[Floats]) -> None:
        self.function, self.axes, self.shape = function, axes, tuple(map(len, axes))

    def is_mask(self) -> bool:
        if self.function.dtype is None:
            self[:2, :2, :2]
        return self.function.dtype == np.bool_

    def __getitem__(self, part: tuple[slice, ...]) -> Array:
        x, y, z = (axis[cut] for axis, cut in zip(self.axes, part, strict=True))
        values = np.empty((len(x), len(y), len(z)))
        steps = [max(1, self.function.batch // later) for later in (len(y) * len(z), len(z), 1)]
        for i, j, k in map(slices, tiles(box_of(values.shape), steps)):
            values[i, j, k] = self.function(*np.meshgrid(x[i], y[j], z[k], indexing="ij"))
        return values

    def at(self, numbers: Indices, axes: Sequence[Floats]) -> Floats:
        """Evaluate the function at some points of another grid, given by their flat indices."""
        values, shape = np.empty(len(numbers)), [len(axis) for axis in axes]
        for start in range(0, len(numbers), self.function.batch):
            batch = slice(start, start + self.function.batch)
            places = np.unravel_index(numbers[batch], shape)
            values[batch] = self.function(*map(np.take, axes, places))
        return values
