"""What a volume's missing samples, which are NaN, stand for.

In a masked field or a band of distances they are *gaps*: nothing is known there, so they are like
the volume's border. In a thresholded map or a mask they stand for weak values, and are just outside
the surface. The known samples next to them tell which it is, since a map that was cut off at a
threshold is falling towards that threshold there.
"""

import math
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.geometry import Volume, real_values
from mcubes_gpu.storage import store

_FALLING_SHARE = 0.25  # thresholded maps have 0.28 or more, and masked fields 0.16 or less
_RISING_SHARE = 0.15  # a band of positive values falls at one rim, but rises at the other
_LABELS_SHARE = 0.25


class GapLevels(NamedTuple):
    """The levels at which missing samples are gaps: above `low`, and up to `high`."""

    low: float = math.inf
    high: float = -math.inf

    def include(self, level: float) -> bool:
        return self.low < level <= self.high


NO_GAPS = GapLevels()


def gap_levels(volume: Volume) -> GapLevels:
    """Decide, for a whole volume, at which levels its missing samples are gaps.

    They are not at a level that lies between no two known neighbours, as in a mask, because the
    outline of the known samples is then the only surface.
    """
    rim, slopes, missing_count = _Rim(), _Slopes(), 0
    for _, block in store.blocks(volume.data, "Looking at the missing samples"):
        block = block.T if abs(block.strides[0]) < abs(block.strides[2]) else block  # for speed
        with np.errstate(all="ignore"):
            values = real_values(volume, block.astype(np.result_type(block, "f4"), copy=False))
            missing = np.isnan(values)
            rim.add(values, missing)
            slopes.add(values, missing)
        missing_count += int(np.count_nonzero(missing))
    is_sparse = 2 * missing_count > math.prod(volume.data.shape)
    if rim.is_thresholded(is_sparse) or (is_sparse and slopes.are_of_labels()):
        return NO_GAPS
    return GapLevels(slopes.low, slopes.high)


class _Rim:
    """The lines of two known samples and a missing one, each continued across the missing one."""

    def __init__(self) -> None:
        self._weakest, self._strongest = math.inf, 0.0  # among the known samples' magnitudes
        self._lines = self._specks = 0
        self._beyond: list[Array] = []  # the continued magnitudes that may lie outside that range

    def add(self, values: Array, missing: Array) -> None:
        sizes = abs(values)
        self._weakest = np.fmin.reduce(sizes, axis=None, initial=self._weakest)
        self._strongest = np.fmax.reduce(sizes, axis=None, initial=self._strongest)
        for axis in range(3):
            before, middle, after = (_along(axis, *ends) for ends in ((0, -2), (1, -1), (2, None)))
            for ahead, behind in ((before, after), (after, before)):
                chosen = missing[ahead] & ~missing[middle]
                near, far = values[middle][chosen], values[behind][chosen]
                ends = (np.sign(near) * (2 * near - far))[~np.isnan(far)]
                self._beyond.append(ends[(ends < self._weakest) | (ends > self._strongest)])
                self._lines += len(ends)
                self._specks += len(near) - len(ends)

    def is_thresholded(self, is_sparse: bool) -> bool:
        """Say whether the values fall away at the rim, or most known samples are lone peaks.

        A few lines prove little. They are taken for those of small blobs if the volume `is_sparse`,
        and otherwise for those of small gaps.
        """
        doubt = math.sqrt(self._lines) if is_sparse else -math.sqrt(self._lines)
        ends = np.concatenate(self._beyond)
        falls = (ends < self._weakest).sum() > _FALLING_SHARE * self._lines - doubt / 2
        rises = (ends > self._strongest).sum() > _RISING_SHARE * self._lines + doubt
        return bool(falls and not rises) or self._specks > self._lines


class _Slopes:
    """The grid edges whose ends are known and unequal, and the range of those ends."""

    def __init__(self) -> None:
        self.low, self.high = math.inf, -math.inf
        self._edges = self._continued = 0  # an edge is continued if the next in line slopes too

    def add(self, values: Array, missing: Array) -> None:
        on_slope = np.zeros_like(missing)
        for axis in range(3):
            starts, ends = _along(axis, 0, -1), _along(axis, 1, None)
            slopes = (values[starts] != values[ends]) & ~(missing[starts] | missing[ends])
            on_slope[starts] |= slopes
            on_slope[ends] |= slopes
            self._edges += int(np.count_nonzero(slopes))
            self._continued += int(np.count_nonzero(slopes[starts] & slopes[ends]))
        self.low = float(values.min(where=on_slope, initial=self.low))
        self.high = float(values.max(where=on_slope, initial=self.high))

    def are_of_labels(self) -> bool:
        """Say whether the values change in lone steps, and leave 0 for a missing background."""
        return self.low > 0 and self._continued < _LABELS_SHARE * self._edges


def _along(axis: int, start: int, stop: int | None) -> tuple[slice, ...]:
    return *(slice(None),) * axis, slice(start, stop)
