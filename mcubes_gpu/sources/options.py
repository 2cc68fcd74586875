"""What a user can say about a source: what it is opened with, and what can change after that."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mcubes_gpu.core import Floats, InputError, finite, one_of
from mcubes_gpu.formats.units import known_unit
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Bounds, Grid, Resolution, bounding_corners
from mcubes_gpu.geometry.cropping import block_holding, crop_corners, part_of
from mcubes_gpu.geometry.grid import DEFAULT_BOUNDS

SIDES = ("above", "below")
DEFAULT_TOPOLOGY, TRILINEAR = TOPOLOGIES = ("separate", "trilinear")
DEFAULT_RESOLUTION = 128
MAX_BLUR_SIGMA = 1000
_SIGMAS = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(?:sigmas?|σ)", re.IGNORECASE)


@dataclass(frozen=True)
class SourceOptions:
    """Changing one of these takes a new source. None stands for the source's own default."""

    resolution: Resolution | None = None
    bounds: Bounds | None = None
    closed: bool = False
    label: float | None = None
    blur: float = 0.0
    lipschitz: float | None = None
    radius: float | None = None  # for a file of particles
    reading: ReadOptions | None = None  # for a volume's file
    crop: Bounds | None = None
    unit: str | None = None  # where the source has none

    def __post_init__(self) -> None:
        if self.crop is not None:
            crop_corners(*self.crop)
        if self.unit is not None:
            known_unit(self.unit)
        if self.label is not None:
            object.__setattr__(self, "label", finite("label", self.label))
        if not 0 <= finite("blur", self.blur) <= MAX_BLUR_SIGMA:
            raise InputError(f"blur must be from 0 to {MAX_BLUR_SIGMA} samples, not {self.blur}.")
        if self.lipschitz is not None:
            object.__setattr__(self, "lipschitz", finite("lipschitz", self.lipschitz))
            if self.lipschitz <= 0:
                raise InputError(
                    f"lipschitz must be above 0, and is 1 for a distance, not {self.lipschitz:g}."
                )

    def corners(self, default: Bounds = DEFAULT_BOUNDS) -> tuple[Floats, Floats]:
        return bounding_corners(default if self.bounds is None else self.bounds)

    def grid(self, low: Floats, high: Floats) -> Grid:
        resolution = DEFAULT_RESOLUTION if self.resolution is None else self.resolution
        return Grid.spanning(low, high, resolution)

    def cropped_grid(self, low: Floats, high: Floats) -> tuple[Grid, Floats, Floats]:
        """With its first and its last sample's place."""
        grid = self.grid(low, high)
        if self.crop is None:
            return grid, low, high
        grid = part_of(grid, block_holding(grid, *self.crop))
        return grid, *grid.extent()


@dataclass(frozen=True)
class Sigmas:
    """A level that is so many standard deviations above a volume's mean."""

    count: float

    def __str__(self) -> str:
        return f"{self.count:g}sigma"


def level_of(given: object) -> float | Sigmas:
    """From a number, or text such as "3sigma"."""
    if isinstance(given, str):
        if not (found := _SIGMAS.fullmatch(given.strip().replace("−", "-"))):
            raise InputError(f"level must be a finite number, or such as '3sigma', not {given!r}.")
        return Sigmas(finite("level", float(found[1])))
    return given if isinstance(given, Sigmas) else finite("level", given)


@dataclass(frozen=True)
class LiveOptions:
    """These can change while a source stays on the GPU."""

    level: float | Sigmas | None = None
    inside: str | None = None
    time: float = 0.0
    params: Mapping[str, Any] = field(default_factory=dict)
    topology: str = DEFAULT_TOPOLOGY
    sharp: bool = False

    def __post_init__(self) -> None:
        if self.level is not None:
            object.__setattr__(self, "level", level_of(self.level))
        if self.inside is not None:
            one_of("inside", self.inside, SIDES)
        one_of("topology", self.topology, TOPOLOGIES)
        object.__setattr__(self, "time", finite("time", self.time))
        object.__setattr__(self, "params", self.params or {})
        if not isinstance(self.params, Mapping):
            raise InputError(f"params must map names to numbers, not {self.params!r}.")


@dataclass(frozen=True)
class Settings(LiveOptions):
    """The live options, once a source has filled in its defaults."""

    level: float = 0.0
    inside: str = "below"

    def __post_init__(self) -> None:
        finite("level", self.level)  # None is refused too
        super().__post_init__()
