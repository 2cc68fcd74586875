"""Monotone cubic interpolation (PCHIP) of a volume, which stays between its samples' values.

See Fritsch and Butland, "A method for constructing local monotone piecewise cubic interpolants"
(1984). SciPy's version refuses missing samples, and keeps four float64 numbers for each.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Floats, Indices
from mcubes_gpu.storage import store
from mcubes_gpu.storage.portable import portable

_ON_A_SAMPLE = 1e-6  # of a step
_SLAB = 1 << 18  # samples at a time, so that temporaries stay in the cache


class MonotoneCubic:
    """A lazy array of `data`'s values at other places along each axis."""

    def __init__(self, data: Any, olds: Sequence[Floats], places: Sequence[Floats]) -> None:
        self._data, self._olds, self._places = data, olds, places
        self.shape = tuple(map(len, places))
        self.dtype = np.result_type(store.stored_type(data), np.float32)

    def __getitem__(self, part: Any) -> Array:
        cuts = (*(part if isinstance(part, tuple) else [part]), *[slice(None)] * 3)
        wanted = [places[cut] for places, cut in zip(self._places, cuts, strict=False)]
        shape, wanted = [len(at) for at in wanted if np.ndim(at)], list(map(np.atleast_1d, wanted))
        if 0 in shape:
            return np.empty(shape, self.dtype)
        cells = [cells_of(olds, at)[0] for olds, at in zip(self._olds, wanted, strict=True)]
        pairs = zip(cells, self._olds, strict=True)
        box = tuple(range(max(c.min() - 1, 0), min(c.max() + 3, len(olds))) for c, olds in pairs)
        values = store.read(self._data, box)
        for axis in range(3):  # always in this order, so that any two blocks agree
            values = _along(axis, values, self._olds[axis][box[axis]], wanted[axis], self.dtype)
        return values.reshape(shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_data": portable(self._data)}


def cells_of(olds: Floats, places: Floats) -> tuple[Indices, Floats]:
    """Return the old sample before each place, and how far that place is towards the next."""
    cells = (np.searchsorted(olds, places, "right") - 1).clip(0, len(olds) - 2)
    shares = ((places - olds[cells]) / np.diff(olds)[cells]).clip(0, 1)
    return cells, np.where(abs(shares - shares.round()) < _ON_A_SAMPLE, shares.round(), shares)


def _along(axis: int, values: Array, olds: Floats, places: Floats, dtype: np.dtype[Any]) -> Array:
    cells, shares = cells_of(olds, places)
    if not (shares % 1).any():
        return values.take(cells + shares.astype(np.intp), axis).astype(dtype, copy=False)
    result = np.empty((*values.shape[:axis], len(places), *values.shape[axis + 1 :]), dtype)
    given, out = np.moveaxis(values, axis, 0), np.moveaxis(result, axis, 0)
    steps, shares = (one.astype(dtype)[:, None, None] for one in (np.diff(olds), shares))
    thickness = max(1, _SLAB // max(out[:, 0].size, given[:, 0].size))
    with np.errstate(all="ignore"):
        for start in range(0, out.shape[1], thickness):
            slab = np.s_[:, start : start + thickness]
            out[slab] = _cubic(given[slab].astype(dtype, order="C"), steps, cells, shares)
    return result


def _cubic(values: Array, steps: Array, cells: Indices, shares: Array) -> Array:
    """Interpolate along the first axis. Beside a missing sample, take the nearer one."""
    chords = np.diff(values, axis=0) / steps
    before, after = chords[:-1], chords[1:]
    weights = (2 * steps[1:] + steps[:-1]) / (3 * (steps[1:] + steps[:-1]))
    means = np.where(before * after > 0, 1 / (weights / before + (1 - weights) / after), 0)
    means = np.where(np.isfinite(before), np.where(np.isfinite(after), means, before), after)
    slopes = np.concatenate([chords[:1], means, chords[-1:]])

    low, high, rest = values[cells], values[cells + 1], 1 - shares
    bulge = steps[cells] * shares * rest * (rest * slopes[cells] - shares * slopes[cells + 1])
    cubic = low + (high - low) * (shares * shares * (3 - 2 * shares)) + bulge
    cubic = cubic.clip(np.minimum(low, high), np.maximum(low, high))  # against rounding
    is_cubic = np.isfinite(cubic) & (shares < 1)
    return np.where(is_cubic, cubic, np.where(shares < 0.5, low, high))
