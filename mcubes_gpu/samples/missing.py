"""What a volume's missing samples, which are NaN, stand for.

In a masked field or a band of distances they are *gaps*: nothing is known there, so they are like
the volume's border. In a thresholded map or a mask they stand for weak values, and are just outside
the surface. The known samples next to them tell which it is, since a map that was cut off at a
threshold is falling towards that threshold there.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.core.worker import share_out
from mcubes_gpu.geometry import Volume, real_values
from mcubes_gpu.storage import store

# The share of lines that fall below the weakest value is from 0.39 up in thresholded maps. It is
# under 0.16 in masked fields and in bands, and 0.25 in white noise.
_WEAK_SHARE = 0.3
_ONE_THREAD_BYTES = 1 << 24


class GapLevels(NamedTuple):
    """The levels at which missing samples are gaps: above `low`, and up to `high`."""

    low: float = math.inf
    high: float = -math.inf

    def include(self, level: float) -> bool:
        return self.low < level <= self.high


NO_GAPS = GapLevels()


def has_missing(samples: Array) -> bool:
    if samples.dtype.kind != "f":
        return False
    if samples.nbytes <= _ONE_THREAD_BYTES:
        return math.isnan(samples.min())
    lows: list[float] = []
    share_out(lambda part: lows.append(samples[part[0] : part.stop].min()), range(len(samples)))
    return any(map(math.isnan, lows))


def gap_levels(volume: Volume) -> GapLevels:
    """Decide, for a whole volume, at which levels its missing samples are gaps.

    Each line of two known samples and a missing one is continued across the missing one. If enough
    of those come out weaker than any known sample, or if the known samples are mostly specks, there
    are no gaps. Nor are there at a level that lies between no two known neighbours, as in a mask,
    because the outline of the known samples is then the only surface.
    """
    weakest, low, high, lines, specks, falling = math.inf, math.inf, -math.inf, 0, 0, []
    for _, block in store.blocks(volume.data, "Looking at the missing samples"):
        with np.errstate(all="ignore"):
            values = real_values(volume, block.astype(np.result_type(block, "f4"), copy=False))
            weakest = np.fmin.reduce(abs(values), axis=None, initial=weakest)
            missing = np.isnan(values)
            sloping = values[_has_unequal_neighbour(values, missing)]
            low, high = sloping.min(initial=low), sloping.max(initial=high)
            for beside, behind in _lines_into(missing, values):
                continued = np.sign(beside) * (2 * beside - behind)
                falling.append(continued[continued < weakest])
                specks += (alone := np.isnan(behind).sum())
                lines += len(behind) - alone
    weaker = sum((some < weakest).sum() for some in falling)
    if specks > lines or weaker > _WEAK_SHARE * lines:
        return NO_GAPS
    return GapLevels(float(low), float(high))


def _has_unequal_neighbour(values: Array, missing: Array) -> Array:
    found = np.zeros_like(missing)
    for axis in range(3):
        along, unknown, marked = (np.moveaxis(one, axis, 0) for one in (values, missing, found))
        unequal = (along[1:] != along[:-1]) & ~(unknown[1:] | unknown[:-1])
        marked[1:] |= unequal
        marked[:-1] |= unequal
    return found


def _lines_into(missing: Array, values: Array) -> Iterator[tuple[Array, Array]]:
    """For each direction, yield the known samples beside a missing one, and those behind them."""
    for axis in range(3):
        lead = (slice(None),) * axis
        before, middle, after = ((*lead, slice(*ends)) for ends in ((0, -2), (1, -1), (2, None)))
        for ahead, behind in ((before, after), (after, before)):
            chosen = missing[ahead] & ~missing[middle]
            yield values[middle][chosen], values[behind][chosen]
