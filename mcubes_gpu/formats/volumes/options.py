"""What a reader is asked for, and what it gives."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from mcubes_gpu.core.errors import InputError, dimensions

T = TypeVar("T")

COLOUR = "it has {} values a sample, as colours or vectors do, and a volume has one"


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `Volume.load`."""

    timepoint: int = 0
    series: str | int | None = None
    spacing: ArrayLike | None = None
    shape: Sequence[int] | None = None
    dtype: DTypeLike | None = None
    axes: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.timepoint, numbers.Integral) or self.timepoint < 0:
            raise InputError(f"timepoint must be a whole number from 0, not {self.timepoint!r}.")

    def time_index(self, timepoints: int) -> int:
        if self.timepoint >= timepoints:
            held = f"timepoints 0 to {timepoints - 1}" if timepoints > 1 else "only timepoint 0"
            raise ValueError(f"it has {held}, not {self.timepoint}")
        return int(self.timepoint)

    def one_series(self, choices: Mapping[str, T], noun: str) -> T:
        """The choice that `series` names, or the only one."""
        if self.series is None and len(choices) == 1:
            return next(iter(choices.values()))
        if str(self.series) in choices:
            return choices[str(self.series)]
        if not choices:
            raise ValueError(f"it holds no {noun}")
        raise ValueError(f"choose one of its {noun} with --series: {', '.join(choices)}")


@dataclass
class Scan:
    """Samples and their place. The affine's columns are for x, y and z, in whatever order `axes`
    says that the array has them."""

    data: Any
    affine: NDArray[np.float64] = field(default_factory=lambda: np.eye(4))
    space: str | None = None
    unit: str | None = None
    scale: float = 1.0
    offset: float = 0.0
    axes: str | None = "xyz"  # None for a bare array, whose axes the user may name
    slice_shifts: NDArray[np.float64] | None = None  # as in core/grid.py
    timepoints: int = 1
    has_series: bool = False

    def checked(self, request: ReadOptions) -> "Scan":
        shape = self.data.shape
        if self.data.dtype.names:
            raise ValueError(COLOUR.format(len(self.data.dtype.names)))
        if len(shape) != 3 or min(shape) < 2:
            flat = sum(count > 1 for count in shape) == 2
            kind = "a 2D image" if flat else "not a 3D volume with at least 2 samples a side"
            raise ValueError(f"its shape is {dimensions(shape) or 'empty'}, which is {kind}")
        request.time_index(self.timepoints)
        if request.series is not None and not self.has_series:
            raise ValueError("it holds one volume, so leave out --series")
        if request.axes is not None and self.axes is not None:
            raise ValueError("it says which axis is which, so leave out --axes")
        return self


def affine_of(steps: ArrayLike, origin: ArrayLike = (0, 0, 0)) -> NDArray[np.float64]:
    """`steps` holds a spacing for each axis, or a row with the world's step along each."""
    rows = np.asarray(steps, np.float64)
    affine = np.eye(4)
    affine[:3, :3] = np.diag(rows) if rows.ndim == 1 else rows.T
    affine[:3, 3] = origin
    return affine
