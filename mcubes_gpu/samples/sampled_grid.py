"""The part of a source that the texture and marching cubes work with."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from mcubes_gpu.core import Box
from mcubes_gpu.core.box import Sides, box_of, grown, overlap
from mcubes_gpu.geometry import Grid
from mcubes_gpu.samples.blur import blur_reach
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.threshold import Encoding

if TYPE_CHECKING:
    from mcubes_gpu.samples.texture import VolumeTexture


class SampledGrid(ABC):
    """A grid in the world, and a way to fill a 3D texture with any box of its samples."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.unit: str | None = None
        self.space: str | None = None  # the anatomical frame, such as "RAS"
        self.up = "z"  # the axis that points up
        self.dtype: np.dtype[Any] = np.dtype(np.float32)  # the samples' type on the GPU
        self.closed = False  # whether the surface is capped at the grid's border
        self.blur: tuple[float, ...] = ()  # a Gaussian's sigma along each axis, in samples
        self.animated = False  # whether the samples depend on the time
        self.skips_samples = False  # whether only a narrow band around the level is evaluated

    @abstractmethod
    def fill(self, samples: "VolumeTexture", settings: Settings) -> None:
        """Write the samples of `samples.box`, before any blur."""

    def encoding(self, settings: Settings) -> Encoding:
        """Return the real values that the stored samples stand for."""
        return Encoding()

    @property
    def box(self) -> Box:
        """The indices that are meshed. For caps, they include a layer that is never stored."""
        whole = box_of(self.grid.shape)
        return grown(whole, (1, 1, 1)) if self.closed else whole

    @property
    def halo(self) -> Sides:
        """How many samples beyond a box its mesh reads: one for normals, and more for a blur."""
        return tuple(1 + blur_reach(sigma) for sigma in self.blur) or (1, 1, 1)

    def with_halo(self, box: Box) -> Box:
        """Return the samples that `box` needs. Each keeps its place in a texel, and so its bits."""
        if box == self.box:
            return box_of(self.grid.shape)
        first, second, last = overlap(grown(box, self.halo), box_of(self.grid.shape))
        return first, second, range(last.start - last.start % 4, last.stop)


def bytes_per_sample(source: SampledGrid) -> int:
    """Return the GPU memory that filling a texture takes. A blur needs a second texture."""
    return source.dtype.itemsize * (2 if source.blur else 1)


def depends_on_level(source: SampledGrid) -> bool:
    """Say whether the stored samples change with the level, so that levels cannot share them."""
    return source.skips_samples or source.encoding(Settings(0)) != source.encoding(Settings(1))
