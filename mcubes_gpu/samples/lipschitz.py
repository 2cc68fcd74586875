"""Skipping of samples outside a narrow band, given a bound on the field's slope.

A node is a cube of samples, aligned to the whole grid. If the value at its centre is far enough
from the level, no surface crosses it, and all its samples take that value. A sample's value thus
depends only on its index, so bricks agree on it even if the bound is wrong.
"""

from dataclasses import dataclass

import numpy as np

from mcubes_gpu.core import Array, Box
from mcubes_gpu.geometry import Grid
from mcubes_gpu.geometry.grid import UNIT_CUBE

TOP_SIDE = 16  # the side of the largest nodes, which decide whether a brick is skipped
_SLACK = 1.01
_ROUNDING = 2.0**-21  # several times float32's relative error


@dataclass(frozen=True)
class LipschitzBound:
    constant: float
    margin: float  # grid steps around the surface in which true values are needed

    def near_values(self, grid: Grid, side: int, level: float) -> tuple[float, float]:
        """Return the range of centre values for which a node may be near the surface."""
        steps = grid.longest_steps()
        diagonal = np.linalg.norm((2 * UNIT_CUBE - 1) @ steps.T, axis=1).max()
        reach = (side - 1) / 2 * diagonal + self.margin * np.linalg.norm(steps, axis=0).max()
        change = self.constant * _SLACK * float(reach) + _ROUNDING * abs(level)
        return level - change, level + change

    def side_of(self, grid: Grid, centres: Array, level: float) -> str | None:
        """Return the side of the level that all these top nodes are surely on, or None."""
        low, high = self.near_values(grid, TOP_SIDE, level)
        return "below" if (centres < low).all() else "above" if (centres > high).all() else None

    def why_empty(self, name: str, where: str) -> str:
        return (
            f"{name} has no surface {where}, unless it changes faster than --lipschitz "
            f"{self.constant:g} promises. Leave that out to evaluate every sample."
        )


def nodes_of(box: Box, side: int) -> Box:
    return tuple(range(r.start // side, (r.stop - 1) // side + 1) for r in box)
