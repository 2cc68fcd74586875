"""The options that a source is made with."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from mcubes_gpu.core import Floats, InputError, finite
from mcubes_gpu.formats.units import Length, known_unit, length_of
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Bounds, Grid, Resolution, bounding_corners
from mcubes_gpu.geometry.cropping import block_holding, crop_corners, part_of, slanted_cut
from mcubes_gpu.geometry.grid import DEFAULT_BOUNDS

DEFAULT_RESOLUTION = 128
MAX_BLUR_SIGMA = 1000


@dataclass(frozen=True)
class SourceOptions:
    """Options that take a new source to change. None stands for the source's own default."""

    resolution: Resolution | None = None
    bounds: Bounds | None = None
    closed: bool = False
    label: float | None = None
    blur: float | str | Length = 0.0
    lipschitz: float | None = None
    radius: float | None = None  # the radius of a file's particles
    reading: ReadOptions | None = None  # how a volume's file is read
    crop: Bounds | None = None
    unit: str | None = None  # the unit of a source that states none
    resample: Any = None  # a volume's new spacing
    sources: Mapping[str, Any] | None = None  # the parameters that are sources

    def __post_init__(self) -> None:
        if self.crop is not None:
            crop_corners(*self.crop)
        if self.unit is not None:
            known_unit(self.unit)
        if self.label is not None:
            object.__setattr__(self, "label", finite("label", self.label))
        object.__setattr__(self, "blur", blur := length_of("blur", self.blur))
        if not 0 <= float(blur) <= (math.inf if isinstance(blur, Length) else MAX_BLUR_SIGMA):
            raise InputError(f"blur must be from 0 to {MAX_BLUR_SIGMA} samples, not {self.blur}.")
        if self.lipschitz is not None:
            object.__setattr__(self, "lipschitz", finite("lipschitz", self.lipschitz))
            if self.lipschitz <= 0:
                raise InputError(
                    f"lipschitz must be above 0, and is 1 for a distance, not {self.lipschitz:g}."
                )

    def corners(self, default: Bounds = DEFAULT_BOUNDS) -> tuple[Floats, Floats]:
        return bounding_corners(default if self.bounds is None else self.bounds)

    def grid(self, low: Floats, high: Floats, default: int = DEFAULT_RESOLUTION) -> Grid:
        return Grid.spanning(low, high, default if self.resolution is None else self.resolution)

    def cropped(self, grid: Grid) -> Grid:
        if self.crop is None:
            return grid
        part = part_of(grid, block_holding(grid, *self.crop))
        return replace(part, cut=slanted_cut(part, *self.crop))

    def cropped_grid(self, low: Floats, high: Floats) -> tuple[Grid, Floats, Floats]:
        """Return the grid after any crop, and the places of its first and its last sample."""
        grid = self.grid(low, high)
        if self.crop is None:
            return grid, low, high
        grid = self.cropped(grid)
        return grid, *grid.extent()
