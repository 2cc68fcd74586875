"""The layers of samples of an uneven grid: a rectilinear one, or a stack of shifted slices."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Box, Floats, InputError, as_array

_MAX_ROUNDING = 0.01  # in cells: coordinates that are further from even are kept as they are


@dataclass(frozen=True, eq=False)
class Layers:
    """Where an uneven grid's samples lie, in *even indices*, which its affine takes to the world.

    Sample (i, j, k) is at `(places[0][i], places[1][j], places[2][k]) + (*slides[k], 0)`.
    """

    places: Sequence[Floats]  # for each axis; they rise
    slides: Floats  # (k, 2): how far each slice is moved sideways

    @classmethod
    def of_slices(cls, shape: Sequence[int], shifts: Floats) -> "Layers":
        """Move each slice of an even grid by a row of the (k, 3) `shifts`."""
        i, j, k = (np.arange(float(count)) for count in shape)
        return cls((i, j, k + shifts[:, 2]), shifts[:, :2])

    def to_even(self, indices: Array) -> Floats:
        """Convert (N, 3) indices, which may be fractional, to even indices."""
        pairs = zip(indices.T, self.places, strict=True)
        even = np.column_stack([_mapped(at, np.arange(len(to)), to) for at, to in pairs])
        even[:, :2] += self.slides_at(even[:, 2])
        return even

    def from_even(self, even: Floats) -> Floats:
        straight = [*(even[:, :2] - self.slides_at(even[:, 2])).T, even[:, 2]]
        pairs = zip(straight, self.places, strict=True)
        return np.column_stack([_mapped(at, own, np.arange(len(own))) for at, own in pairs])

    def within(self, box: Box) -> "Layers":
        """Return the layers of `box`, measured from its first sample."""
        places = [own[kept] - own[kept[0]] for own, kept in zip(self.places, box, strict=True)]
        return Layers(places, self.slides[box[2]] - self.slides[box[2][0]])

    def every(self, steps: Sequence[int]) -> "Layers":
        """Keep every so many layers, for an affine whose steps are that many times as long."""
        places = [own[::step] / step for own, step in zip(self.places, steps, strict=True)]
        return Layers(places, self.slides[:: steps[2]] / steps[:2])

    def slides_at(self, heights: Floats) -> Floats:
        return np.column_stack([np.interp(heights, self.places[2], way) for way in self.slides.T])


def rectilinear(
    given: Any, axes: str, shape: Sequence[int]
) -> tuple[Floats, Floats, Layers | None]:
    """Check x, y and z coordinates. Return their mean steps, their origin and any uneven layers."""
    if not isinstance(given, Sequence | np.ndarray) or len(given) != 3:
        raise InputError("coordinates must be three arrays, for x, y and z.")
    found = {
        name: _axis_of(f"The {name} coordinates", values, shape[axes.index(name)])
        for name, values in zip("xyz", given, strict=True)
    }
    origin, steps, _ = zip(*found.values(), strict=True)
    places = [found[name][2] for name in axes]
    is_even = all((np.diff(own) == 1).all() for own in places)
    layers = None if is_even else Layers(places, np.zeros((shape[2], 2)))
    return np.array(steps), np.array(origin), layers


def _axis_of(name: str, given: Any, count: int) -> tuple[float, float, Floats]:
    """Check one axis's coordinates. Return the first, the mean step, and the even indices."""
    stored = as_array(name, given)
    if stored.dtype.kind not in "iuf" or stored.shape != (count,):
        raise InputError(
            f"{name} must be {count:,} numbers, one for each layer of samples, "
            f"not {stored.dtype} of shape {stored.shape}."
        )
    values = stored.astype(np.float64)
    if not np.isfinite(values).all():
        raise InputError(f"{name} must be finite.")
    ways = np.sign(np.diff(values))
    if len(turns := np.flatnonzero(ways * ways[0] <= 0)):
        raise InputError(
            f"{name} must only rise or only fall, but {values[turns[0] + 1]:.9g} follows "
            f"{values[turns[0]]:.9g} at index {turns[0] + 1}."
        )
    step, even = (values[-1] - values[0]) / (count - 1), np.arange(float(count))
    places = (values - values[0]) / step
    precision = np.finfo(stored.dtype if stored.dtype.kind == "f" else np.float64).eps
    rounding = min(2 * float(precision) * abs(values).max() / abs(step) + 1e-9, _MAX_ROUNDING)
    return values[0], step, even if abs(places - even).max() <= rounding else places


def _mapped(values: Array, known: Array, results: Array) -> Floats:
    """Interpolate linearly, and continue the first and the last step beyond the ends."""
    at = (np.searchsorted(known, values, "right") - 1).clip(0, len(known) - 2)
    slopes = np.diff(results) / np.diff(known)
    return np.asarray(results[at] + (values - known[at]) * slopes[at])
