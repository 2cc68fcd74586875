"""Particles as a source: the distance to the nearest ball, near the surface."""

import moderngl
import numpy as np

from mcubes_gpu.core import Array, clamp32
from mcubes_gpu.geometry import bounding_corners
from mcubes_gpu.gl import KEEPING_GREATEST, Device, Inputs, OpenDevice, Pass
from mcubes_gpu.parallel.outputs import EntryPoints, ranges, run_range
from mcubes_gpu.parallel.pyramid import SATURATED, Pyramid
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.samples.threshold import Encoding
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.particles import Particles, batches_of, box_around

_BAND = 2.0  # cells from the surface that a normal reads
_SLAB_SAMPLES = 1 << 25


class ParticleSource(Source):
    """Particles, whose samples hold the distance less the level, in steps of the grid."""

    def __init__(
        self, name: str, particles: Particles, options: SourceOptions, level: float
    ) -> None:
        if options.bounds is None:  # leave room around the surface, so that it is closed
            (low, high), reach = box_around(particles), max(level, 0)
            low, high = bounding_corners((low - reach, high + reach))
            room = (2 * _BAND if options.blur else 1) * options.grid(low, high).axes.diagonal()
            low, high = low - room, high + room
        else:
            low, high = options.corners()
        super().__init__(name, options.cropped_grid(low, high)[0])
        self.particles, self._step = particles, float(self.grid.axes.max())
        self.framed_level = level  # the level whose surface the default bounds hold
        self._deepest = -_BAND if options.blur else -1e30  # or a blur would swell the balls
        self._layout = particles._layout
        self.unit = self._layout.unit if self._layout else None

    def facts(self) -> dict[str, str]:
        facts = {"particles": f"{len(self.particles):,}"}
        if self._layout:
            facts |= {"columns": str(self._layout), "unit": self.unit or "not stated"}
        return facts

    def encoding(self, settings: Settings) -> Encoding:
        return Encoding(self._step, origin=settings.level)

    def why_empty(self, where: str, settings: Settings, open_device: OpenDevice) -> str:
        if not len(self.particles):
            return f"{self.name} holds no particles, and so has no surface."
        return (
            f"No sample of the {self.grid} grid is on each side of {self.name}'s surface. "
            f"Raise --resolution or --radius, or check --bounds."
        )

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        with (device := samples.device).arena() as arena:
            depths = arena.volume(samples.shape[::-1], components=1, dtype="f4")
            width, height, depth = depths.size
            at_once = min(depth, max(1, device.sizes.upload_bytes // (4 * width * height)))
            zeros = np.zeros((at_once, height, width), np.float32)
            for z, count in ranges(depth, at_once):
                depths.write(zeros[:count], viewport=(0, 0, z, width, height, count))
            device.submitter.uploaded()
            inputs = {
                **samples.inputs,
                "depths": depths,
                "cell": self.grid.axes.diagonal()[::-1] / self._step,
                "growth": clamp32(settings.level / self._step + _BAND),
                "band": _BAND,
                "deepest": self._deepest,
            }
            for batch in batches_of(self.particles, self.grid.origin, self._step):
                _splat(device, batch, inputs)
            code = Pass("sources/depths.pass.glsl")
            device.run(code, samples.texels, inputs, {"distances": samples.texture})


def _splat(device: Device, batch: Array, inputs: Inputs) -> None:
    """Splat a row of samples at a time by atomics, or without those a slice, by blending."""
    by_slice = not device.capabilities.atomics
    with device.arena() as arena:
        inputs = {**inputs, "particles": arena.array_of(batch.view(np.uint32))}
        pyramid = Pyramid(device, arena, len(batch))
        counting = Pass("sources/count_particles.pass.glsl", {"BY_SLICE": int(by_slice)})
        pyramid.build(counting, inputs)
        if (total := pyramid.total()) == SATURATED:
            for half in np.array_split(batch, 2):
                _splat(device, half, inputs)
            return
        if not total:
            return
        inputs = {**inputs, **EntryPoints(device, arena, pyramid, total).build()}
        diameter = 2 * max(float(batch[:, 3].max()) + inputs["growth"], 0)
        spans = np.minimum(diameter / inputs["cell"] + 1, inputs["sample_counts"])
        samples_each = int(spans[: 1 + by_slice].prod())
        for part in device.submitter.ranges(total, 4 * max(1, _SLAB_SAMPLES // samples_each // 4)):
            if by_slice:
                _draw_slices(device, *part, inputs)
            else:
                run_range(device, Pass("sources/splat.pass.glsl"), *part, inputs, {})
            device.ctx.finish()  # a frame may wait here, as it has waited for the total


def _draw_slices(device: Device, first: int, count: int, inputs: Inputs) -> None:
    program = device.program(*(f"sources/splat.{stage}.glsl" for stage in ("vert", "geom", "frag")))
    program.bind(inputs)
    with device.canvas.into(inputs["depths"], KEEPING_GREATEST):
        program.no_attributes.render(moderngl.POINTS, count, first)
