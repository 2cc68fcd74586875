"""The grid that particles are sampled on, which by default is fine enough to keep every one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Floats, dimensions
from mcubes_gpu.core.box import Sides
from mcubes_gpu.geometry import Grid, bounding_corners
from mcubes_gpu.geometry.grid import MAX_GRID_SAMPLES, MAX_GRID_SIDE
from mcubes_gpu.samples.texture import texel_counts
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.particles import Particles, box_around, least_radius
from mcubes_gpu.storage.store import MAX_TEXTURE_SIDE

BAND = 2.0  # cells from the surface that a normal reads
_MAX_MESHED = 1 << 31  # samples in a default grid, which take minutes on a software renderer
_MAX_DRAWN = 1 << 28  # samples in one that stays on the GPU, where they take 1 GiB


class Framing(NamedTuple):
    """Particles, with the options and the levels that their grid is made for."""

    particles: Particles
    options: SourceOptions
    levels: Sequence[float]

    def grids(self, resolution: Sides | None = None) -> tuple[Grid, Grid]:
        """Return the grid before and after any crop. By default the options give its counts."""
        options = replace(self.options, resolution=resolution or self.options.resolution)
        low, high = self._tight_box()
        room = self._spare_cells * options.grid(low, high).axes.diagonal()
        low, high = low - room, high + room
        return options.grid(low, high), options.cropped_grid(low, high)[0]

    def finer_resolution(self) -> Sides | None:
        """Return the counts that the smallest ball needs, unless the options' own will do.

        A step is at most its radius. No point is over 0.87 steps from a sample, so it holds one.
        """
        if self.options.resolution is not None:
            return None
        radius, (usual, _) = least_radius(self.particles, min(self.levels)), self.grids()
        if usual.axes.max() <= radius:
            return None
        low, high = self._tight_box()
        radii = np.minimum(high - low, 1e18 * radius) / radius
        # With n cells along a side, the step is side * (1 + 2 * spare / n) / n.
        cells = (radii + np.sqrt(radii**2 + 8 * self._spare_cells * radii)) / 2
        return tuple(map(int, np.maximum(np.ceil(cells) + 1, usual.shape)))

    def can_mesh(self, resolution: Sides) -> bool:
        if max(resolution) > MAX_GRID_SIDE or math.prod(resolution) > MAX_GRID_SAMPLES:
            return False
        return math.prod(self.grids(resolution)[1].shape) <= _MAX_MESHED

    def complaint(self, resolution: Sides, problem: str) -> str:
        radius = least_radius(self.particles, min(self.levels))
        return (
            f"To keep every particle, down to a radius of {radius:.3g}, the grid must be "
            f"{dimensions(resolution)}, which is {problem}. Give a larger --radius, smaller "
            f"--bounds, or a --resolution at which some may be lost, or draw them as --spheres."
        )

    @property
    def _spare_cells(self) -> float:
        """The room that the default bounds leave around the surface, so that it is closed."""
        if self.options.bounds is not None:
            return 0
        return 2 * BAND if self.options.blur else 1

    def _tight_box(self) -> tuple[Floats, Floats]:
        if self.options.bounds is not None:
            return self.options.corners()
        (low, high), reach = box_around(self.particles), max(*self.levels, 0)
        return bounding_corners((low - reach, high + reach))


def can_draw(grid: Grid) -> bool:
    """Say whether a grid that nobody asked for may be kept whole on any GPU."""
    texels = texel_counts(grid.shape, np.dtype(np.float32))
    return math.prod(grid.shape) <= _MAX_DRAWN and max(texels) <= MAX_TEXTURE_SIDE
