"""Particles as spheres, drawn a batch at a time into one picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import moderngl
import numpy as np

from mcubes_gpu.core import Array, Floats, clamp32
from mcubes_gpu.geometry import Color
from mcubes_gpu.marching_cubes.triangles import Shading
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
    name = "particles"

    @property
    def extent(self) -> tuple[Floats, Floats]:
        return self.source.grid.extent()

    def outline(self, plane: Floats | None) -> Floats:
        origin, radius = sphere_around(self.source.grid.corners())
        balls: Floats = np.empty((0, 4))
        for batch in batches_of(self.source.particles, origin, radius):
            more = batch + np.array([0, 0, 0, self.growth / radius])
            is_kept = plane is None or (origin + radius * more[:, :3]) @ plane[:3] + plane[3] <= 0
            balls = np.concatenate([balls, more[is_kept & (more[:, 3] > 0)]])
            balls = np.concatenate([outermost(balls), balls[balls[:, 3].argsort()[-COLUMNS:]]])
        return origin + radius * outline_of_balls(balls)

    def draw(self, frame: Frame, bias: int, batch: Sequence[Self]) -> Iterator[None]:
        origin = self.source.grid.origin
        for number, rows in enumerate(batches_of(self.source.particles, origin, frame.unit)):
            if number:
                yield
            frame.target.opaque.use()
            draw_balls(frame, frame.shading(self), rows, origin, self.growth)
            frame.target.device.ctx.finish()  # or a driver would queue up every batch


def outline_of_balls(balls: Floats) -> Floats:
    """For each of many directions, find the point of the (n, 4) balls that is furthest that way."""
    if not len(balls):
        return balls[:, :3]
    # The directions spiral round the sphere by the golden angle.
    heights = np.linspace(-1, 1, _DIRECTIONS)
    turns = np.sqrt(1 - heights**2) * np.exp(2.39996j * np.arange(_DIRECTIONS))
    ways = np.column_stack([turns.real, turns.imag, heights, np.ones(_DIRECTIONS)])
    furthest = balls[[(balls @ way).argmax() for way in ways]]
    return np.asarray(furthest[:, :3] + furthest[:, 3:] * ways[:, :3])


def draw_balls(
    frame: Frame, shading: Shading, rows: Array, origin: Floats, growth: float = 0
) -> None:
    """Draw float32 rows of a centre and a radius, measured from `origin` in the frame's unit."""
    device = frame.target.device
    inputs = {
        **frame.placed(origin),
        **shading.inputs,
        "growth": clamp32(growth / frame.unit),
        "min_angle": _MIN_RADIUS * 2 / (frame.target.size[1] * frame.projection[1, 1]),
    }
    program = device.program(*_SHADERS, defines=shading.defines)
    with device.arena() as arena, device.canvas.bound(moderngl.DEPTH_TEST):
        program.bind({**inputs, "particles": arena.array_of(rows.view(np.uint32))})
        program.no_attributes.render(moderngl.TRIANGLES, 3 * len(rows))
