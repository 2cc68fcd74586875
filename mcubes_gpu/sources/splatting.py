"""Particles as a source: the distance to the nearest ball, near the surface."""

import copy
from typing import Self

import moderngl
import numpy as np

from mcubes_gpu.core import Array, InputError, clamp32
from mcubes_gpu.geometry import Grid
from mcubes_gpu.gl import KEEPING_GREATEST, Device, Inputs, OpenDevice, Pass
from mcubes_gpu.parallel.outputs import EntryPoints, ranges, run_range
from mcubes_gpu.parallel.pyramid import SATURATED, Pyramid
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.samples.threshold import Encoding
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.particle_grid import BAND, Framing, can_draw
from mcubes_gpu.sources.particles import batches_of, radius_range

_SLAB_SAMPLES = 1 << 25


class ParticleSource(Source):
    """Particles, whose samples hold the distance less the level, in steps of the grid."""

    def __init__(self, name: str, framing: Framing) -> None:
        finer = framing.finer_resolution()
        self._complaint: str | None = None  # why the grid must not be filled
        if finer is not None and not framing.can_mesh(finer):
            self._complaint = framing.complaint(finer, "too large to mesh")
            finer = None
        whole, grid = framing.grids(finer)
        super().__init__(name, grid)
        self.whole_grid: Grid = whole
        self.framing, self.particles, self._is_refined = framing, framing.particles, bool(finer)
        self._deepest = -BAND if framing.options.blur else -1e30  # or a blur would swell the balls
        self._layout = self.particles._layout
        self.unit = self._layout.unit if self._layout else None

    @property
    def is_drawable(self) -> bool:
        """False if the default grid is one that can only be meshed in bricks."""
        return not self._is_refined or can_draw(self.grid)

    @property
    def radii(self) -> str:
        ends = (f"{radius:.6g}" for radius in radius_range(self.particles))
        return " to ".join(dict.fromkeys(ends)) if len(self.particles) else "none"

    def for_spheres(self) -> Self:
        """Return a copy on the usual grid, which is cheap to hold. It gives no coarse surface."""
        other = copy.copy(self)
        if self._is_refined:
            other.whole_grid, other.grid = self.framing.grids()
            other._is_refined, other._complaint = False, self._cannot_draw()
        return other

    def load(self, level: float | None = None) -> None:
        if not self.is_drawable:
            raise InputError(self._cannot_draw())

    def facts(self) -> dict[str, str]:
        facts = {"particles": f"{len(self.particles):,}", "radius": self.radii}
        if self._layout:
            facts |= {"columns": str(self._layout), "unit": self.unit or "not stated"}
        if self._complaint:
            facts["surface"] = self._complaint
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
        if self._complaint:
            raise InputError(self._complaint)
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
                "growth": clamp32(settings.level / self._step + BAND),
                "band": BAND,
                "deepest": self._deepest,
            }
            for batch in batches_of(self.particles, self.grid.origin, self._step):
                _splat(device, batch, inputs)
            code = Pass("sources/depths.pass.glsl")
            device.run(code, samples.texels, inputs, {"distances": samples.texture})

    @property
    def _step(self) -> float:
        return float(self.grid.axes.max())

    def _cannot_draw(self) -> str:
        problem = "too large to keep on the GPU, though extract, export and render can mesh it"
        return self.framing.complaint(self.whole_grid.shape, problem)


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
