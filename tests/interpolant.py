"""The topology of a grid's trilinear interpolant, with no saddles and no cases.

The grid is upsampled, by halving its slabs, until in every cell both the inside corners and the
outside ones hang together. Its samples then say all that there is.
"""

import itertools

import numpy as np
from scipy import ndimage

_CELLS = (np.arange(256)[:, None] >> np.arange(8) & 1).reshape(-1, 2, 2, 2)
_UNCLEAR = np.array(
    [max(ndimage.label(cell)[1], ndimage.label(1 - cell)[1]) > 1 for cell in _CELLS]
)


def pieces_and_euler(data, level):
    """Of the boundary of where it is above the level, within the grid. Nothing may tie."""
    heights = np.asarray(data, np.float64) - level
    for _ in range(50):
        cases = (heights > 0).view(np.uint8)
        cases = cases[:, :, :-1] | cases[:, :, 1:] << 1
        cases = cases[:, :-1] | cases[:, 1:] << 2
        unclear = np.flatnonzero(_UNCLEAR.take(cases[:-1] | cases[1:] << 4))
        if not len(unclear):
            return _measured(np.pad(heights > 0, 1))
        for axis, slabs in enumerate(np.unravel_index(unclear, np.subtract(heights.shape, 1))):
            slabs = np.unique(slabs)
            middles = (heights.take(slabs, axis) + heights.take(slabs + 1, axis)) / 2
            heights = np.insert(heights, slabs + 1, middles, axis)
    raise AssertionError("A saddle is at the level.")


def _measured(solid):
    euler = 0
    for spans in itertools.product(range(2), repeat=3):  # points, edges, squares and cubes
        whole = solid
        for axis in np.flatnonzero(spans):
            along = np.moveaxis(whole, axis, 0)
            whole = np.moveaxis(along[1:] & along[:-1], 0, axis)
        euler += (-1) ** sum(spans) * np.count_nonzero(whole)
    return ndimage.label(solid)[1] + ndimage.label(~solid)[1] - 1, 2 * euler
