"""Particles as spheres, drawn a batch at a time into one picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import moderngl
import numpy as np

from mcubes_gpu.core import Floats, clamp32
from mcubes_gpu.geometry import Color
from mcubes_gpu.rendering.camera import sphere_around
from mcubes_gpu.rendering.frame import Frame
from mcubes_gpu.sources.particles import batches_of
from mcubes_gpu.sources.splatting import ParticleSource

from . import COLUMNS, Drawable, outermost

_MIN_RADIUS = 0.6  # pixels
_DIRECTIONS = 1024
_SHADERS = ("rendering/spheres.vert.glsl", "rendering/spheres.frag.glsl")


@dataclass(frozen=True)
class Spheres(Drawable):
    source: ParticleSource
    growth: float  # the level, which is added to each radius
    color: Color | None = None

    @property
    def extent(self) -> tuple[Floats, Floats]:
        return self.source.grid.extent()

    def outline(self, plane: Floats | None) -> Floats:
        """For each of many directions, find the point on a sphere that is furthest that way."""
        origin, radius = sphere_around(self.source.grid.corners())
        balls: Floats = np.empty((0, 4))
        for batch in batches_of(self.source.particles, origin, radius):
            more = batch + np.array([0, 0, 0, self.growth / radius])
            is_kept = plane is None or (origin + radius * more[:, :3]) @ plane[:3] + plane[3] <= 0
            balls = np.concatenate([balls, more[is_kept & (more[:, 3] > 0)]])
            balls = np.concatenate([outermost(balls), balls[balls[:, 3].argsort()[-COLUMNS:]]])
        if not len(balls):
            return balls[:, :3]
        # The directions spiral round the sphere by the golden angle.
        heights = np.linspace(-1, 1, _DIRECTIONS)
        turns = np.sqrt(1 - heights**2) * np.exp(2.39996j * np.arange(_DIRECTIONS))
        ways = np.column_stack([turns.real, turns.imag, heights, np.ones(_DIRECTIONS)])
        furthest = balls[[(balls @ way).argmax() for way in ways]]
        points: Floats = origin + radius * (furthest[:, :3] + furthest[:, 3:] * ways[:, :3])
        return points

    def draw(self, frame: Frame, bias: int, batch: Sequence[Self]) -> Iterator[None]:
        target, device, shading = frame.target, frame.target.device, frame.shading(self)
        view, projection = frame.view, frame.projection
        origin, unit = self.source.grid.origin, float(1 / np.linalg.norm(view[0, :3]))
        inputs = {
            "clip_plane": (0, 0, 0, 0),
            **shading.inputs,
            "to_view": np.vstack([view[:3] * unit, view[3] + origin @ view[:3]]),
            "projection": projection,
            "growth": clamp32(self.growth / unit),
            "min_angle": _MIN_RADIUS * 2 / (target.size[1] * projection[1, 1]),
        }
        for number, rows in enumerate(batches_of(self.source.particles, origin, unit)):
            if number:
                yield
            target.opaque.use()
            program = device.program(*_SHADERS, defines=shading.defines)
            with device.arena() as arena, device.canvas.bound(moderngl.DEPTH_TEST):
                program.bind({**inputs, "particles": arena.array_of(rows.view(np.uint32))})
                program.no_attributes.render(moderngl.TRIANGLES, 3 * len(rows))
            device.ctx.finish()  # or a driver would queue up every batch
