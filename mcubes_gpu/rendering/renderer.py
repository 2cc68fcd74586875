"""One whole picture: the surface in a look, with what goes around it."""

import contextlib
from collections.abc import Iterator

import moderngl
import numpy as np

from mcubes_gpu.core.errors import InputError
from mcubes_gpu.core.grid import Floats, Grid
from mcubes_gpu.meshing.surface import Surface
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.lines import axes, box, cell_marker, draw_lines
from mcubes_gpu.rendering.spheres import draw_spheres
from mcubes_gpu.rendering.style import Clip, Style
from mcubes_gpu.rendering.target import Target
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.splatting import ParticleSource


def paint(target: Target, surface: Surface, mode: str, camera: Camera, look: Style) -> None:
    for _ in painting(target, surface, mode, camera, look):
        pass


def painting(
    target: Target, surface: Surface, mode: str, camera: Camera, look: Style
) -> Iterator[None]:
    """`paint`, with pauses where a picture takes many batches."""
    device, grid = surface.device, surface.source.grid
    view, projection = camera.matrices(grid, target.aspect)
    defines, inputs = {}, {}
    if look.shading != "smooth":
        defines["FLAT"] = 1
    if look.clip is not None:
        defines["CLIPPED"], inputs["clip_plane"] = 1, _plane(look.clip, grid, view)
    if look.words_per_node is not None and mode == "histopyramid":
        defines["BY_NODE"], inputs["words_per_node"] = 1, look.words_per_node

    target.begin()
    if look.spheres and isinstance(source := surface.source, ParticleSource):
        level = surface.settings.level
        yield from draw_spheres(device, target, source, level, (view, projection), inputs)
    elif look.shading == "wireframe":
        with _set(device.ctx, "polygon_offset", (1.0, 1.0), (0.0, 0.0)):
            surface.draw(view, projection, mode, defines, inputs)
        with _set(device.ctx, "wireframe", True, False):
            surface.draw(view, projection, mode, {**defines, "LINES": 1}, inputs)
    else:
        surface.draw(view, projection, mode, defines, inputs)
    if look.octree is not None:
        draw_lines(device, look.octree.vertices, view @ projection, moderngl.DEPTH_TEST)
    if look.box:
        draw_lines(device, box(grid), view @ projection, moderngl.DEPTH_TEST)
        draw_lines(device, axes(grid, view), view @ projection, moderngl.NOTHING)
    if look.marked_cell is not None:
        draw_lines(device, cell_marker(grid, look.marked_cell), view @ projection, moderngl.NOTHING)


def check_look(look: Style, source: Source) -> None:
    if look.spheres and not isinstance(source, ParticleSource):
        raise InputError(f"Only particles can be drawn as spheres, and {source.name} is not.")


def _plane(clip: Clip, grid: Grid, view: Floats) -> object:
    along = grid.corners()[:, clip.axis]
    in_world = np.append(np.eye(3)[clip.axis], -along.min() - clip.position * np.ptp(along))
    in_view = np.linalg.solve(view, -in_world if clip.keep_high else in_world)
    return in_view / np.linalg.norm(in_view[:3])


@contextlib.contextmanager
def _set(ctx: moderngl.Context, name: str, value: object, usual: object) -> Iterator[None]:
    setattr(ctx, name, value)
    try:
        yield
    finally:
        setattr(ctx, name, usual)
