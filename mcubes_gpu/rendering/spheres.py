"""Particles as spheres, drawn batch after batch into one picture."""

from collections.abc import Iterator

import moderngl
import numpy as np

from mcubes_gpu.core import Floats, clamp32
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes.modes import Shading
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.sources.particles import batches_of

_MIN_RADIUS = 0.6  # pixels
_SHADERS = ("rendering/spheres.vert.glsl", "rendering/spheres.frag.glsl")


def draw_spheres(
    target: RenderTarget, surface: Surface, view: Floats, projection: Floats, shading: Shading
) -> Iterator[None]:
    """Pauses between batches."""
    device, level, particles = surface.device, surface.settings.level, surface.source.particles
    assert particles is not None
    origin, unit = surface.source.grid.origin, float(1 / np.linalg.norm(view[0, :3]))
    inputs = {
        "clip_plane": (0, 0, 0, 0),
        **shading.inputs,
        "to_view": np.vstack([view[:3] * unit, view[3] + origin @ view[:3]]),
        "projection": projection,
        "growth": clamp32(level / unit),
        "min_angle": _MIN_RADIUS * 2 / (target.size[1] * projection[1, 1]),
    }
    for number, batch in enumerate(batches_of(particles, origin, unit)):
        if number:
            yield
        target.opaque.use()
        program = device.program(*_SHADERS, defines=shading.defines)
        with device.arena() as arena, device.canvas.bound(moderngl.DEPTH_TEST):
            program.bind({**inputs, "particles": arena.array_of(batch.view(np.uint32))})
            program.no_attributes.render(moderngl.TRIANGLES, 3 * len(batch))
        device.ctx.finish()  # a driver would else queue up every batch
