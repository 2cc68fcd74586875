"""Particles as a source: the distance to the nearest ball, near the surface."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Box, InputError, bounding_corners
from mcubes_gpu.gl import Device, Inputs
from mcubes_gpu.parallel.outputs import EntryPoints, ranges, run_range
from mcubes_gpu.parallel.pyramid import SATURATED, Pyramid
from mcubes_gpu.sources.base import Range, Source
from mcubes_gpu.sources.options import Settings, SourceOptions
from mcubes_gpu.sources.particles import Particles, batches_of, extent_of
from mcubes_gpu.sources.texture import VolumeTexture
from mcubes_gpu.sources.threshold import Encoding, clamp32

_BAND = 2.0  # cells: as far from the surface as a normal looks


class ParticleSource(Source):
    """The samples hold the distance less the level, in steps of the grid.

    The default bounds hold the surface at `level`.
    """

    particles: Particles

    def __init__(
        self, name: str, particles: Particles, options: SourceOptions, level: float
    ) -> None:
        if options.bounds is None:  # some steps beyond the surface, so that it is closed
            (low, high), reach = extent_of(particles), max(level, 0)
            low, high = bounding_corners((low - reach, high + reach))
            room = (2 * _BAND if options.blur else 1) * options.grid(low, high).axes.diagonal()
            super().__init__(name, options.grid(low - room, high + room))
        else:
            super().__init__(name, options.grid(*options.corners()))
        self.particles, self._step = particles, float(self.grid.axes.max())
        self._deepest = -_BAND if options.blur else -1e30  # lopsided, a blur would swell them

    def facts(self) -> dict[str, str]:
        return {"particles": f"{len(self.particles):,}"}

    def encoding(self, settings: Settings) -> Encoding:
        return Encoding(self._step, origin=settings.level)

    def worker_data(self, box: Box) -> Any:
        raise InputError("Particles cannot be meshed on a cluster. Leave it out.")

    def why_empty(self, where: str, value_range: Callable[[], Range]) -> str:
        return (
            f"No sample of the {self.grid} grid is on each side of {self.name}'s surface. "
            f"Raise --resolution or --radius, or check --bounds."
        )

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        with (device := samples.device).arena() as arena:
            depths = arena.volume(samples.shape[::-1], components=1)
            zeros = np.zeros(samples.shape[1:], np.uint32)
            for z in range(depths.depth):
                depths.write(zeros, viewport=(0, 0, z, depths.width, depths.height, 1))
            inputs = {
                **samples.inputs,
                "depths": depths,
                "cell": self.grid.axes.diagonal()[::-1] / self._step,
                "growth": clamp32(settings.level / self._step + _BAND),
                "band": _BAND,
                "deepest": self._deepest,
                "texel_counts": samples.texture.size,
            }
            for batch in batches_of(self.particles, self.grid.origin, self._step):
                _splat(device, batch, inputs)
            texels = int(np.prod(samples.texture.size))
            device.run(device.program("sources/depths.comp.glsl"), texels, inputs)


def _splat(device: Device, batch: NDArray[np.float32], inputs: Inputs) -> None:
    with device.arena() as arena:
        inputs = {**inputs, "particles": arena.array_of(batch.view(np.uint32))}
        pyramid = Pyramid(device, arena, len(batch))
        pyramid.build(device.program("sources/count_particles.comp.glsl"), inputs)
        if (total := pyramid.total()) == SATURATED:
            for half in np.array_split(batch, 2):
                _splat(device, half, inputs)
            return
        inputs = {**inputs, **EntryPoints(device, arena, pyramid, total).build()}
        for part in ranges(total, 1 << 20):
            run_range(device, device.program("sources/splat.comp.glsl"), *part, inputs)
