"""The default grid around a mesh, which has room for the whole of a surface that is made of it."""

from collections.abc import Callable, Sequence

import numpy as np

from mcubes_gpu.core import Array, Floats
from mcubes_gpu.geometry import Grid, Resolution
from mcubes_gpu.geometry.grid import UNIT_CUBE

DEFAULT_MESH_RESOLUTION = 256
_SPARE_CELLS, _BLURRED_SPARE_CELLS = 1.5, 4.5  # a half, so that no flat side lies on the samples
_REACHES = 0.004 * 1.3 ** np.arange(25)  # shares of the mesh's size, up to about twice that
_TESTED_SIDE, _TESTED_POINTS = 16, 1000


def grid_around(low: Floats, high: Floats, resolution: Resolution, is_blurred: bool) -> Grid:
    """Return a grid with spare cells around a box. With one count, its cells are cubes."""
    longest = (sides := high - low).max() or 1.0
    counts = np.array(Grid.spanning(np.zeros(3), np.ones(3), resolution).shape)
    spare = np.minimum(_BLURRED_SPARE_CELLS if is_blurred else _SPARE_CELLS, (counts - 1) / 4)
    steps = np.maximum(sides, longest / counts) / (counts - 1 - 2 * spare)
    if np.size(resolution) == 1:
        steps[:] = steps.max()
        counts = np.ceil(sides / steps + 2 * spare - 1e-6).astype(int).clip(1) + 1
    middle, half = (low + high) / 2, steps * (counts - 1) / 2
    return Grid.spanning(middle - half, middle + half, counts)


def tips_of(points: Array) -> Floats:
    """Return the points that are least along x, y and z, and then those that are greatest."""
    ends = [pick(along) for pick in (np.argmin, np.argmax) for along in points.T]
    return np.asarray(points[ends], np.float64)


def box_of_field(
    field: Callable[[Floats], Array], parts: Sequence[Floats], levels: Sequence[float]
) -> tuple[Floats, Floats]:
    """Find a box that holds a field's surfaces, or else the first part's box, if they have no end.

    `field` takes (n, 3) points, and each part is such points on one of its sources. The box holds
    each part at which the field is on another side of a level than it is far away. It then grows
    until the field is on that far side all over it.
    """

    def sides_at(points: Floats) -> Array:
        return np.searchsorted(sorted(levels), np.nan_to_num(field(points), nan=np.inf), "right")

    tips, every = tips_of(parts[0]), tips_of(np.concatenate(parts))
    far = sides_at(_on_box(every, _REACHES[-1] * np.ptp(every, axis=0).max()))
    low, high = tips.min(axis=0), tips.max(axis=0)
    if (far != far[0]).any():
        return low, high
    for part in parts[1:]:
        points = _around(part)
        beyond = points[((points < low) | (points > high)).any(axis=1)]
        if len(beyond) and (sides_at(beyond) != far[0]).any():
            tips = tips_of(np.concatenate([tips, part]))
    reaches = _REACHES * np.ptp(tips, axis=0).max()
    sides = sides_at(np.concatenate([_on_box(tips, reach) for reach in reaches]))
    crossed = np.flatnonzero((sides.reshape(len(reaches), -1) != far[0]).any(axis=1))
    reach = reaches[min(crossed[-1] + 1, len(reaches) - 1)] if len(crossed) else 0
    return tips.min(axis=0) - reach, tips.max(axis=0) + reach


def _around(part: Floats) -> Floats:
    """Return points throughout a part's box, and just beside some of its own."""
    low, high = part.min(axis=0), part.max(axis=0)
    beside = (2 * UNIT_CUBE - 1) * (high - low).max() / 1000
    some = part[:: len(part) // _TESTED_POINTS + 1, None] + beside
    return np.concatenate([_lattice(low, high), some.reshape(-1, 3)])


def _lattice(low: Floats, high: Floats) -> Floats:
    return np.reshape(np.meshgrid(*np.linspace(low, high, _TESTED_SIDE).T), (3, -1)).T


def _on_box(tips: Floats, reach: float) -> Floats:
    """Return points all over a grown box, among them those that are nearest to the tips."""
    ends = np.array([tips.min(axis=0) - reach, tips.max(axis=0) + reach])
    lattice = _lattice(ends[0], ends[1])
    nearest = np.where(np.tile(np.eye(3, dtype=bool), (2, 1)), np.repeat(ends, 3, axis=0), tips)
    return np.concatenate([lattice[(lattice == ends[:, None]).any(axis=(0, 2))], nearest])
