"""What every source has, and what a continuous field adds to that."""

import functools
import math
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from mcubes_gpu.core import Array, Box, track
from mcubes_gpu.core.box import box_of, tiles
from mcubes_gpu.fields.parameters import Parameters
from mcubes_gpu.geometry import Grid
from mcubes_gpu.gl import Device, OpenDevice, Painting
from mcubes_gpu.samples.histogram import stored_range
from mcubes_gpu.samples.sampled_grid import SampledGrid
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.storage import store

Range = tuple[float, float]


class Source(SampledGrid):
    """A sampled grid with a name, parameters, defaults and explanations for the user."""

    def __init__(self, name: str, grid: Grid) -> None:
        super().__init__(grid)
        self.name, self.parameters = name, Parameters(name)
        self.whole_grid: Grid | None = None  # before any crop, if that is costly to find again
        self.highest_level = math.inf  # above this, the surface outgrows a default grid
        self.has_resolution = True  # false for a volume, whose grid cannot be chosen
        self.calls_back = False  # whether it runs a user's code, which needs the user's thread
        self.has_colors = False  # whether it is a `Field` that has `colors_at`

    def load(self, level: float | None = None) -> None:
        """Do the slow work that needs no GPU, on the user's thread, before `fill`."""

    def default_level(self) -> float:
        return 0.0

    def default_inside(self) -> str:
        return "below"

    def default_sides(self, levels: Sequence[float]) -> list[str]:
        """Choose the side that is inside, for each of the levels that the source is opened at."""
        return [self.default_inside()] * len(levels)

    def painting(self, samples: VolumeTexture, settings: Settings) -> Painting | None:
        """Return what colours a live surface of these samples, if a shader can."""
        return None

    def facts(self) -> dict[str, str]:
        """List what `info` prints about this kind of source."""
        return {}

    def why_empty(self, where: str, settings: Settings, open_device: OpenDevice) -> str:
        """Explain why there is no surface. `where` is a phrase such as "at level 3"."""
        return describe_range(self, where, value_range(self, settings, open_device()))


class Field(Source):
    """A source that can be evaluated anywhere, and not only on its grid."""

    @abstractmethod
    def values_at(
        self, open_device: OpenDevice, settings: Settings, points: Array, offsets: Array
    ) -> Array:
        """Return (k, n) values: the field at (3, k) offsets from each of (3, n) points."""

    def colors_at(self, open_device: OpenDevice, settings: Settings, points: Array) -> Array:
        """Return the sRGB colours, from 0 to 1, at (n, 3) points."""
        raise NotImplementedError

    def side_of(self, open_device: OpenDevice, box: Box, settings: Settings) -> str | None:
        """Return the side of the level that all of `box` is on, if a Lipschitz bound proves it."""
        return None


def value_range(source: Source, settings: Settings, device: Device) -> Range:
    """Measure the least and the greatest finite value on the GPU, before any blur."""

    def measure(box: Box) -> Range:
        with device.arena() as arena:
            source.fill(samples := VolumeTexture(device, arena, source, box), settings)
            return stored_range(samples)

    boxes = tiles(box_of(source.grid.shape), store.blocks_from((1, 1, 1), source.grid.shape))
    ends = [device.call(functools.partial(measure, box)) for box in track(boxes, "Measuring")]
    low, high = (float(pick.reduce(ends, axis=None)) for pick in (np.fmin, np.fmax))
    return source.encoding(settings).real(low), source.encoding(settings).real(high)


def describe_range(source: Source, where: str, ends: Range) -> str:
    low, high = ends
    values = f"range from {low:.9g} to {high:.9g}" if low <= high else "are all NaN or infinite"
    return f"{source.name} has no surface {where}: its values {values}."
