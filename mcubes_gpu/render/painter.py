"""One whole picture: the surface in a look, with what goes around it."""

import contextlib
from collections.abc import Iterator

import moderngl
import numpy as np

from mcubes_gpu.errors import InputError
from mcubes_gpu.geometry.grid import Floats, Grid
from mcubes_gpu.render.camera import Camera
from mcubes_gpu.render.lines import axes, box, cell_marker, draw_lines
from mcubes_gpu.render.look import Clip, Look
from mcubes_gpu.render.spheres import draw_spheres
from mcubes_gpu.render.target import Target
from mcubes_gpu.sources.balls import Balls
from mcubes_gpu.sources.base import Source
from mcubes_gpu.surface.pipeline import Pipeline


def paint(target: Target, pipeline: Pipeline, mode: str, camera: Camera, look: Look) -> None:
    for _ in painting(target, pipeline, mode, camera, look):
        pass


def painting(
    target: Target, pipeline: Pipeline, mode: str, camera: Camera, look: Look
) -> Iterator[None]:
    """`paint`, with pauses where a picture takes many batches."""
    device, grid = pipeline.device, pipeline.source.grid
    view, projection = camera.matrices(grid, target.aspect)
    defines, inputs = {}, {}
    if look.shading != "smooth":
        defines["FLAT"] = 1
    if look.clip is not None:
        defines["CLIPPED"], inputs["clip_plane"] = 1, _plane(look.clip, grid, view)
    if look.words_a_node is not None and mode == "histopyramid":
        defines["BY_NODE"], inputs["words_a_node"] = 1, look.words_a_node

    target.begin()
    if look.spheres and isinstance(source := pipeline.source, Balls):
        level = pipeline.settings.level
        yield from draw_spheres(device, target, source, level, (view, projection), inputs)
    elif look.shading == "wireframe":
        with _set(device.ctx, "polygon_offset", (1.0, 1.0), (0.0, 0.0)):
            pipeline.draw(view, projection, mode, defines, inputs)
        with _set(device.ctx, "wireframe", True, False):
            pipeline.draw(view, projection, mode, {**defines, "LINES": 1}, inputs)
    else:
        pipeline.draw(view, projection, mode, defines, inputs)
    if look.octree is not None:
        draw_lines(device, look.octree.vertices, view @ projection, moderngl.DEPTH_TEST)
    if look.box:
        draw_lines(device, box(grid), view @ projection, moderngl.DEPTH_TEST)
        draw_lines(device, axes(grid, view), view @ projection, moderngl.NOTHING)
    if look.marked_cell is not None:
        draw_lines(device, cell_marker(grid, look.marked_cell), view @ projection, moderngl.NOTHING)


def check_look(look: Look, source: Source) -> None:
    if look.spheres and not isinstance(source, Balls):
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
