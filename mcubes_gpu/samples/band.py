"""Recognising a narrow band of signed distances, whose border is missing."""

import math

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.core.box import slices
from mcubes_gpu.geometry import Volume, real_values
from mcubes_gpu.storage import store

_NEARLY_GREATEST = 0.9  # the very greatest distance may lie in a hollow


def least_around_band(volume: Volume) -> float:
    """Return the least value that is seen from outside a band, or NaN if this is no band.

    A band is mostly missing, and has negative values. Along every row of the grid, its first and
    last known samples are positive, and its greatest values are among those.
    """
    shape, known, least, greatest = volume.data.shape, 0, math.inf, -math.inf
    views = [np.full((2, *np.delete(shape, axis)), np.nan) for axis in range(3)]
    for box, block in store.blocks(volume.data, "Measuring"):  # in order along each axis
        values = real_values(volume, block.astype(np.result_type(block, "f4"), copy=False))
        known += int(np.count_nonzero(is_known := ~np.isnan(values)))
        least = np.fmin.reduce(values, axis=None, initial=least)
        greatest = np.fmax.reduce(values, axis=None, initial=greatest)
        place = slices(box)
        for axis, view in enumerate(views):
            firsts, lasts = view[:, *place[:axis], *place[axis + 1 :]]
            np.copyto(firsts, _first(values, is_known, axis), where=np.isnan(firsts))
            ends = _first(np.flip(values, axis), np.flip(is_known, axis), axis)
            np.copyto(lasts, ends, where=~np.isnan(ends))
            if (firsts <= 0).any():
                return math.nan
    seen = np.concatenate([view[~np.isnan(view)] for view in views])
    if 2 * known > math.prod(shape) or not least < 0 < seen.min(initial=math.inf):
        return math.nan
    return float(seen.min()) if seen.max() >= _NEARLY_GREATEST * greatest else math.nan


def _first(values: Array, is_known: Array, axis: int) -> Array:
    """Return each row's first known value, which is NaN if it has none."""
    return np.take_along_axis(values, is_known.argmax(axis, keepdims=True), axis).squeeze(axis)
