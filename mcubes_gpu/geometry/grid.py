"""The world positions of a source's samples."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcubes_gpu.core import Array, Floats, InputError, dimensions, finite_array
from mcubes_gpu.geometry.layers import Layers

Resolution = int | Sequence[int]
Bounds = Sequence[float | Sequence[float]]

DEFAULT_BOUNDS = (-1.0, 1.0)
MAX_GRID_SIDE = 1 << 17  # beyond this, float32 cannot place a vertex well within its cell
MAX_GRID_SAMPLES = 1 << 40
MAX_COORDINATE = 1e37  # vertices are placed in float32
UNIT_CUBE = np.array(list(itertools.product((0, 1), repeat=3)))


@dataclass(frozen=True, eq=False)
class Grid:
    """A grid whose sample (i, j, k) is at `affine @ (i, j, k, 1)`, unless it has `layers`.

    `cut` has the low and the high corner of a box in the world, at which surfaces end. It is set
    where a crop runs at a slant through the cells. A side that cuts nothing is infinite.
    """

    shape: tuple[int, int, int]
    affine: Floats
    layers: Layers | None = None
    cut: Floats | None = None

    def __post_init__(self) -> None:
        if max(self.shape) > MAX_GRID_SIDE or math.prod(self.shape) > MAX_GRID_SAMPLES:
            raise InputError(
                f"A {self} grid is beyond the limits, which are {MAX_GRID_SIDE:,} samples a side "
                f"and {MAX_GRID_SAMPLES:.1e} in all. Lower the resolution, or use part of a volume."
            )

    @classmethod
    def spanning(cls, low: Floats, high: Floats, resolution: Any) -> "Grid":
        """Span `low` to `high` inclusive. `resolution` is three counts, or the longest side's."""
        counts = np.asarray(resolution, dtype=object).ravel()
        whole = all(isinstance(count, int | np.integer) and count >= 2 for count in counts)
        if len(counts) not in (1, 3) or not whole or max(counts) >= 2**31:
            raise InputError(
                f"resolution must be one or three whole numbers of samples, each at least 2 "
                f"and at most {MAX_GRID_SIDE:,}, not {resolution!r}."
            )
        sides = high - low
        if len(counts) == 1:
            counts = np.maximum(2, np.floor(counts[0] * sides / sides.max() + 0.5))
        i, j, k = map(int, counts)
        return cls((i, j, k), affine_of(sides / (np.array([i, j, k]) - 1), low))

    def __str__(self) -> str:
        return dimensions(self.shape)

    @property
    def axes(self) -> Floats:
        """The world-space step between samples along each axis, as columns."""
        return self.affine[:3, :3]

    @property
    def origin(self) -> Floats:
        return self.affine[:3, 3]

    @property
    def is_straight(self) -> bool:
        """Whether its steps are even, and run along x, y and z in that order and direction."""
        return self.layers is None and bool((np.sign(self.axes) == np.eye(3)).all())

    def longest_steps(self) -> Floats:
        """Return `axes`, each lengthened to the longest step between two layers of samples."""
        if self.layers is None:
            return self.axes
        longest = np.array([np.diff(places).max() for places in self.layers.places])
        slide = np.linalg.norm(np.diff(self.layers.slides, axis=0) @ self.axes[:, :2].T, axis=1)
        longest[2] += slide.max() / np.linalg.norm(self.axes[:, 2])
        return np.asarray(self.axes * longest)

    def corners(self) -> Floats:
        """Return the world positions of the eight corners, the last axis running fastest."""
        return self.to_world(UNIT_CUBE * [count - 1 for count in self.shape])

    def outline(self) -> Floats:
        """Return points whose convex hull holds every sample, even if the slices are shifted."""
        if self.layers is None or not self.layers.slides.any():
            return self.corners()
        i, j, k = self.shape
        return self.to_world(np.array(list(itertools.product((0, i - 1), (0, j - 1), range(k)))))

    def extent(self) -> tuple[Floats, Floats]:
        """Return the corners of a box in the world that holds every surface."""
        ends = np.array([(outline := self.outline()).min(axis=0), outline.max(axis=0)])
        low, high = ends if self.cut is None else ends.clip(*self.cut)
        return low, high

    def to_world(self, indices: Array) -> Floats:
        """Convert (N, 3) indices, which may be fractional, to world positions."""
        even = indices if self.layers is None else self.layers.to_even(indices)
        points: Floats = even @ self.axes.T + self.origin
        return points

    def to_indices(self, points: Floats) -> Floats:
        even: Floats = (points - self.origin) @ np.linalg.inv(self.axes).T
        return even if self.layers is None else self.layers.from_even(even)

    def places(self, axis: int) -> Floats:
        """Return where an axis's layers of samples lie, in the affine's steps."""
        if self.layers is None:
            return np.arange(float(self.shape[axis]))
        return self.layers.places[axis]

    def thicknesses(self, axis: int) -> Floats:
        """Return each layer's thickness, in the affine's steps. It reaches halfway to the next."""
        return np.asarray(np.gradient(self.places(axis)))


def affine_of(steps: ArrayLike, origin: ArrayLike = (0, 0, 0)) -> Floats:
    """Build a 4x4 affine. `steps` holds each axis's spacing, or its step vector as a row."""
    rows = np.asarray(steps, np.float64)
    affine = np.eye(4)
    affine[:3, :3] = np.diag(rows) if rows.ndim == 1 else rows.T
    affine[:3, 3] = origin
    return affine


def triple(name: str, value: Any) -> Floats:
    complaint = f"{name} must be one finite number or three, not {value!r}."
    return np.broadcast_to(finite_array(value, [(), (1,), (3,)], complaint), 3)


def bounding_corners(bounds: Any) -> tuple[Floats, Floats]:
    try:
        low, high = bounds
    except (TypeError, ValueError):
        raise InputError(
            f"bounds must be (low, high), each a number or three, not {bounds!r}."
        ) from None
    low, high = triple("The low bound", low), triple("The high bound", high)
    if not (low < high).all():
        raise InputError(f"The low bound must be below the high one on each axis: {bounds!r}.")
    if max(-low.min(), high.max()) > MAX_COORDINATE:
        raise InputError(f"bounds must be within {MAX_COORDINATE:g} of the origin: {bounds!r}.")
    return low, high
