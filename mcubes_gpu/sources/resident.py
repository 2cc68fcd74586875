"""A source's samples, kept up to date on the GPU. Any number of levels can share them."""

from collections.abc import Hashable

from mcubes_gpu.core.box import Box
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.memory import Releasable
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings
from mcubes_gpu.sources.texture import VolumeTexture


class SourceTexture(VolumeTexture, Releasable):
    """The samples that the mesh of `box` needs."""

    def __init__(self, device: Device, source: Source, box: Box) -> None:
        self.device, self.source, self.arena = device, source, device.arena()
        super().__init__(self.arena, source.with_halo(box), source.dtype)
        self.contents: Hashable = None  # equal whenever the samples are
        self._generation = 0

    def refresh(self, settings: Settings) -> None:
        """Fill it, unless it holds these samples already."""
        time = settings.time if self.source.animated else None
        wanted = (self._generation, time, *settings.params.items(), self.source.encoding(settings))
        if wanted != self.contents:
            self.contents = None  # in case filling fails halfway
            self.source.fill(self.device, self, settings)
            self.contents = wanted

    def invalidate(self) -> None:
        """Make every stage run again."""
        self._generation += 1

    def release(self) -> None:
        self.arena.release()
