"""What a reader is asked for, and how what it finds becomes a `Volume`."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from mcubes_gpu.core import Floats, InputError, Volume, dimensions, triple
from mcubes_gpu.core.lazy import Selection

T = TypeVar("T")

COLOUR = "it has {} values a sample, as colours or vectors do, and a volume has one"


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `Volume.load`. One that no reader asks for does not apply to the file."""

    timepoint: int = 0
    series: str | int | None = None
    spacing: ArrayLike | None = None
    shape: Sequence[int] | None = None
    dtype: DTypeLike | None = None
    axes: str | None = None
    asked: set[str] = field(default_factory=set, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.timepoint, numbers.Integral) or self.timepoint < 0:
            raise InputError(f"timepoint must be a whole number from 0, not {self.timepoint!r}.")
        if self.spacing is not None:
            triple("spacing", self.spacing)

    def time_index(self, timepoints: int) -> int:
        self.asked.add("timepoint")
        if self.timepoint >= timepoints:
            held = f"timepoints 0 to {timepoints - 1}" if timepoints > 1 else "only timepoint 0"
            raise ValueError(f"it has {held}, not {self.timepoint}")
        return int(self.timepoint)

    def one_series(self, choices: Mapping[str, T], noun: str) -> T:
        """The choice that `series` names, or the only one."""
        self.asked.add("series")
        if self.series is None and len(choices) == 1:
            return next(iter(choices.values()))
        if str(self.series) in choices:
            return choices[str(self.series)]
        if not choices:
            raise ValueError(f"it holds no {noun}")
        raise ValueError(f"choose one of its {noun} with --series: {', '.join(choices)}")

    def volume(
        self, data: Any, affine: Floats | None = None, axes: str | None = "xyz", **facts: Any
    ) -> Volume:
        """A reader's last step. `axes` is None for a bare array, and `facts` are `Volume`'s."""
        if data.dtype.names:
            raise ValueError(COLOUR.format(len(data.dtype.names)))
        if len(data.shape) != 3 or min(data.shape) < 2:
            flat = sum(count > 1 for count in data.shape) == 2
            kind = "a 2D image" if flat else "not a 3D volume with at least 2 samples a side"
            raise ValueError(f"its shape is {dimensions(data.shape) or 'empty'}, which is {kind}")
        if "timepoint" not in self.asked:
            self.time_index(1)
        if self.series is not None and "series" not in self.asked:
            raise ValueError("it holds one volume, so leave out --series")
        if self.axes is not None and axes is not None:
            raise ValueError("it says which axis is which, so leave out --axes")

        affine = np.eye(4) if affine is None else affine
        if self.spacing is not None:
            steps = np.nan_to_num(affine[:3, :3])
            steps = np.where(steps.any(axis=0), steps, np.eye(3))  # a spacing of 0 has no direction
            affine[:3, :3] = steps / np.linalg.norm(steps, axis=0) * triple("spacing", self.spacing)
        return Volume(data, affine=affine, axes=axes or self.axes or "xyz", **facts)

    def lazy_volume(self, array: Any, name: str) -> Volume:
        """`volume`, for a store that names no axes. Of more than three, the first is time."""
        shape = array.shape
        single = [axis for axis, count in enumerate(shape) if count == 1]
        fixed = dict.fromkeys(single[: max(len(shape) - 3, 0)], 0)
        free = [axis for axis in range(len(shape)) if axis not in fixed]
        if len(free) == 4:
            if shape[free[-1]] <= 4 < shape[free[0]]:
                raise ValueError(COLOUR.format(shape[free[-1]]))
            fixed[free[0]] = self.time_index(shape[free[0]])
        return self.volume(Selection(array, fixed, name), axes=None)
