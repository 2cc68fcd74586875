"""The part of the grid in which a surface is made, if that is not the whole grid.

The domain is the cells that have no gap at a corner, as far as they are in an oblique crop's box.
Its end is like the grid's border: the surface stops there, or is capped there if it is closed.
shaders/marching_cubes/domain.glsl describes the masks that say so.
"""

import math
from collections.abc import Hashable

import numpy as np

from mcubes_gpu.core import clamp32
from mcubes_gpu.geometry import Grid
from mcubes_gpu.gl import Arena, Defines, Inputs, Pass
from mcubes_gpu.marching_cubes.placement import edge_margins
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture


class Domain:
    def __init__(
        self, arena: Arena, samples: VolumeTexture, word_counts: tuple[int, int, int]
    ) -> None:
        grid, closed = samples.source.grid, samples.source.closed
        self._samples, self._words = samples, math.prod(word_counts)
        x, y, z = word_counts
        self._rows = x * (y + 2) * (z + 2)  # the cells around the box count too
        self._follows_level = grid.cut is not None and not closed
        self.defines: Defines = {
            "DOMAIN": 1,
            "CLOSED": int(closed),
            "CUT": int(grid.cut is not None),
        }
        names = ["interior"] if closed else ["interior", "kept"]
        self._masks = {name: arena.array(self._words, components=4) for name in names}
        self.inputs: Inputs = {
            **{f"domain_{name}": array for name, array in self._masks.items()},
            **_cut_inputs(grid),
        }
        self._found_for: Hashable = None

    def refresh(self, inputs: Inputs, defines: Defines, settings: Settings) -> None:
        """Bring the masks up to date, given the inputs and the defines for placing vertices."""
        device, level = self._samples.device, (settings.level, settings.inside)
        wanted = (self._samples.contents, inputs["has_gaps"], self._follows_level and level)
        if self._found_for == wanted:
            return
        self._found_for = None  # in case this is interrupted
        with device.arena() as arena:
            rows = {"row": arena.array(self._rows, components=4)}
            if self._follows_level:
                rows["crossing"] = arena.array(self._rows, components=4)
            device.run(
                Pass("marching_cubes/domain_rows.pass.glsl", defines), self._rows, inputs, rows
            )
            inputs = {**inputs, **{f"{name}s": array for name, array in rows.items()}}
            code = Pass("marching_cubes/domain_masks.pass.glsl", self.defines)
            device.run(code, self._words, inputs, self._masks)
        self._found_for = wanted


def _cut_inputs(grid: Grid) -> Inputs:
    """Return the box, drawn in so that neither a margin nor rounding takes a vertex out of it."""
    if grid.cut is None:
        return {}
    slack = 1.5 * abs(grid.axes) @ edge_margins(grid)
    low, high = grid.cut - grid.origin + (slack, -slack)
    room_low, room_high = np.clip(np.subtract(grid.extent(), grid.origin), low, high)
    vectors = {"cut_low": low, "cut_high": high, "room_low": room_low, "room_high": room_high}
    vectors["cell_reach"] = abs(grid.axes).sum(axis=1)
    return {name: list(map(clamp32, vector)) for name, vector in vectors.items()}
