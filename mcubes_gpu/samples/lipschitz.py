"""A user's promise that a field changes by at most so much per unit of length.

A node is a cube of samples, laid out on the whole grid. If the value at its centre is far enough
from the level, no surface passes through it, and its samples take that value unevaluated. So what
a sample gets depends on its index alone: bricks agree on it even where the promise is false.
"""

import math
from dataclasses import dataclass

from mcubes_gpu.core import Array, Box
from mcubes_gpu.geometry import Grid

TOP_SIDE = 16  # of the largest nodes, by which whole bricks are skipped
_SLACK = 1.01
_ROUNDING = 2.0**-21  # of a float32, several times over


@dataclass(frozen=True)
class LipschitzBound:
    constant: float
    margin: float  # around the surface, in steps, where a filter needs the true values

    def near_values(self, grid: Grid, side: int, level: float) -> tuple[float, float]:
        """Between these, the centre of a node of that side may be near the surface."""
        steps = abs(grid.axes.diagonal())
        reach = (side - 1) / 2 * math.hypot(*steps) + self.margin * steps.max()
        change = self.constant * _SLACK * float(reach) + _ROUNDING * abs(level)
        return level - change, level + change

    def side_of(self, grid: Grid, centres: Array, level: float) -> str | None:
        """The side of the level that these, the largest nodes, are all surely on."""
        low, high = self.near_values(grid, TOP_SIDE, level)
        return "below" if (centres < low).all() else "above" if (centres > high).all() else None

    def why_empty(self, name: str, where: str) -> str:
        return (
            f"{name} has no surface {where}, unless it changes faster than --lipschitz "
            f"{self.constant:g} promises. Leave that out to evaluate every sample."
        )


def nodes_of(box: Box, side: int) -> Box:
    """The nodes that hold its samples."""
    return tuple(range(r.start // side, (r.stop - 1) // side + 1) for r in box)
