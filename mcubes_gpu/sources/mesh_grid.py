"""The default grid around a mesh, which has room for the whole of a surface near it."""

from collections.abc import Callable, Sequence

import numpy as np

from mcubes_gpu.core import Array, Floats
from mcubes_gpu.geometry import Grid, Resolution

DEFAULT_MESH_RESOLUTION = 256
_SPARE_CELLS, _BLURRED_SPARE_CELLS = 1.5, 4.5  # a half, so that no flat side lies on the samples
_REACHES = 0.004 * 1.3 ** np.arange(25)  # shares of the mesh's size, up to about twice that
_TESTED_SIDE = 16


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


def reach_of(field: Callable[[Floats], Array], tips: Floats, levels: Sequence[float]) -> float:
    """Find how far a field's surfaces reach beyond a mesh's box, or 0 if they have no end.

    `tips` are the vertices that touch the box, and `field` takes (n, 3) points.
    """
    reaches = _REACHES * np.ptp(tips, axis=0).max()
    boxes = [_on_box(tips, reach) for reach in reaches]
    values = np.nan_to_num(field(np.concatenate(boxes)), nan=np.inf).reshape(len(boxes), -1)
    sides = np.searchsorted(sorted(levels), values, "right")
    is_crossed = (sides != sides[-1, 0]).any(axis=1)
    if is_crossed[-1] or not is_crossed.any():
        return 0.0
    return float(reaches[np.flatnonzero(is_crossed)[-1] + 1])


def _on_box(tips: Floats, reach: float) -> Floats:
    """Return points all over a grown box, among them those that are nearest to the tips."""
    ends = np.array([tips.min(axis=0) - reach, tips.max(axis=0) + reach])
    lattice = np.reshape(np.meshgrid(*np.linspace(ends[0], ends[1], _TESTED_SIDE).T), (3, -1)).T
    nearest = np.where(np.tile(np.eye(3, dtype=bool), (2, 1)), np.repeat(ends, 3, axis=0), tips)
    return np.concatenate([lattice[(lattice == ends[:, None]).any(axis=(0, 2))], nearest])
