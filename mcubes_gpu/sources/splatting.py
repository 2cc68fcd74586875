"""Particles as a source: the distance to the nearest ball, near the surface."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core.grid import Floats, Grid, box
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.parallel.entry_points import EntryPoints
from mcubes_gpu.parallel.outputs import ranges, run_range
from mcubes_gpu.parallel.pyramid import SATURATED, Pyramid
from mcubes_gpu.sources.base import DEFAULT_RESOLUTION, Source
from mcubes_gpu.sources.options import Options, Settings
from mcubes_gpu.sources.particles import Particles, batches_of, extent_of
from mcubes_gpu.sources.texture import VolumeTexture
from mcubes_gpu.sources.threshold import clamp32, threshold

_BAND = 2.0  # cells: as far from the surface as a normal looks


class ParticleSource(Source):
    """The samples hold the distance less the level, in steps of the grid."""

    def __init__(self, name: str, particles: Particles, options: Options) -> None:
        self.name, self.particles = name, particles
        resolution = DEFAULT_RESOLUTION if options.resolution is None else options.resolution
        if options.bounds is None:
            level, steps = max(options.level or 0, 0), 2 * _BAND if options.blur else 1
            self.grid = _around(*extent_of(particles), level, steps, resolution)
        else:
            self.grid = Grid.spanning(*box(options.bounds), resolution)
        self._step = float(self.grid.axes.max())

    def depends_on(self, settings: Settings) -> Hashable:
        return settings.level

    def real_value(self, stored: float, settings: Settings) -> float:
        return stored * self._step + settings.level

    def threshold(self, settings: Settings) -> Inputs:
        return threshold(self.dtype, 0.0, settings.inside)

    def fill(self, device: Device, samples: VolumeTexture, settings: Settings) -> None:
        with device.arena() as arena:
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
                "deepest": -_BAND if any(self.blur) else -1e30,  # lopsided, a blur would swell them
                "texel_counts": samples.texture.size,
            }
            for batch in batches_of(self.particles, self.grid.origin, self._step):
                _splat(device, batch, inputs)
            texels = int(np.prod(samples.texture.size))
            device.run(device.program("sources/depths.comp.glsl"), texels, inputs)


def _splat(device: Device, batch: NDArray[np.float32], inputs: Inputs) -> None:
    with device.arena() as arena:
        inputs = {**inputs, "balls": arena.array_of(batch.view(np.uint32))}
        pyramid = Pyramid(device, arena, len(batch))
        pyramid.build(device.program("sources/count_particles.comp.glsl"), inputs)
        if (total := pyramid.total()) == SATURATED:
            for half in np.array_split(batch, 2):
                _splat(device, half, inputs)
            return
        inputs = {**inputs, **EntryPoints(device, arena, pyramid, total).build()}
        for part in ranges(total, 1 << 20):
            run_range(device, device.program("sources/splat.comp.glsl"), *part, inputs)


def _around(low: Floats, high: Floats, level: float, steps: float, resolution: object) -> Grid:
    """A grid whose border lies some steps beyond the surface, so that it is closed."""
    low, high = box((low - level, high + level))
    margin = steps * Grid.spanning(low, high, resolution).axes.diagonal()
    return Grid.spanning(low - margin, high + margin, resolution)
