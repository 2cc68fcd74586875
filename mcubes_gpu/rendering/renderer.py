"""One whole picture: surfaces in their styles, with what goes around them."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import moderngl
import numpy as np

from mcubes_gpu.core import Floats, InputError, warn
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.surface import Surface
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.lines import axes, box, cell_marker, draw_lines
from mcubes_gpu.rendering.spheres import draw_spheres
from mcubes_gpu.rendering.style import Clip, Overlays, Style
from mcubes_gpu.rendering.target import Target
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY


@dataclass(frozen=True)
class Picture:
    """The surfaces share a device and a world. The camera frames all their grids."""

    surfaces: Sequence[tuple[Surface, Style]]
    camera: Camera
    overlays: Overlays

    def draw(self, target: Target) -> None:
        for _ in self.drawing(target):
            pass

    def drawing(self, target: Target) -> Iterator[None]:
        """`draw`, with pauses where a picture takes many batches."""
        device, overlays = self.surfaces[0][0].device, self.overlays
        grids = list(dict.fromkeys(surface.source.grid for surface, _ in self.surfaces))
        corners = np.concatenate([grid.corners() for grid in grids])
        view, projection = self.camera.matrices(corners, target.aspect)
        target.begin()
        for surface, style in self.surfaces:
            yield from _draw_surface(target, surface, style, corners, (view, projection))

        to_clip = view @ projection
        if overlays.octree is not None:
            draw_lines(device, overlays.octree.vertices, to_clip, moderngl.DEPTH_TEST)
        if overlays.box:
            draw_lines(device, np.concatenate(list(map(box, grids))), to_clip, moderngl.DEPTH_TEST)
            draw_lines(device, axes(corners, view), to_clip, moderngl.NOTHING)
        if overlays.crop_outline is not None:
            draw_lines(device, overlays.crop_outline.vertices, to_clip, moderngl.NOTHING)
        if overlays.marked_cell is not None:
            marker = cell_marker(grids[0], overlays.marked_cell)
            draw_lines(device, marker, to_clip, moderngl.NOTHING)


def check_style(style: Style, source: Source, options: Options) -> None:
    if style.spheres and source.particles is None:
        raise InputError(f"Only particles can be drawn as spheres, and {source.name} is not.")
    of_surface = {
        **{f"--{name}": options.arguments()[name] for name in ("blur", "inside", "closed")},
        "--topology": options.live.topology != DEFAULT_TOPOLOGY,
        **{f"--{n.replace('_', '-')}": v for one in options.filters for n, v in vars(one).items()},
        "--shading": style.shading != "smooth",
    }
    if style.spheres and (ignored := [flag for flag, value in of_surface.items() if value]):
        warn(
            f"--spheres ignores {', '.join(ignored)}. Leave it out to draw the particles' surface."
        )


def _draw_surface(
    target: Target, surface: Surface, style: Style, corners: Floats, matrices: tuple[Floats, Floats]
) -> Iterator[None]:
    (view, projection), defines, inputs = matrices, {}, {}
    if style.shading != "smooth":
        defines["FLAT"] = 1
    if style.clip is not None:
        defines["CLIPPED"], inputs["clip_plane"] = 1, _plane(style.clip, corners, view)
    if style.words_per_node is not None and style.mode == "histopyramid":
        defines["BY_NODE"], inputs["words_per_node"] = 1, style.words_per_node

    if style.spheres and surface.source.particles is not None:
        yield from draw_spheres(target, surface, view, projection, inputs)
    elif style.shading == "wireframe":
        with _set(surface.device.ctx, "polygon_offset", (1.0, 1.0), (0.0, 0.0)):
            surface.draw(view, projection, style.mode, defines, inputs)
        with _set(surface.device.ctx, "wireframe", True, False):
            surface.draw(view, projection, style.mode, {**defines, "LINES": 1}, inputs)
    else:
        surface.draw(view, projection, style.mode, defines, inputs)


def _plane(clip: Clip, corners: Floats, view: Floats) -> object:
    along = corners[:, clip.axis]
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
