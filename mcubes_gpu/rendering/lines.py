"""Line overlays, as (N, 6) arrays of positions and colours with two vertices per segment."""

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import Color, Grid
from mcubes_gpu.geometry.grid import UNIT_CUBE
from mcubes_gpu.rendering.frame import Frame

_BOX_EDGES = [end for a in range(8) for bit in (1, 2, 4) if not a & bit for end in (a, a | bit)]
_GREY_ON_DARK, _GREY_ON_LIGHT = (0.36, 0.39, 0.45), (0.62, 0.64, 0.68)
AXIS_COLORS = ((0.95, 0.35, 0.38), (0.45, 0.82, 0.46), (0.40, 0.62, 1.0))
_LETTERS: tuple[list[tuple[float, ...]], ...] = (  # strokes, each from (right, up) to (right, up)
    [(-1, -1, 1, 1), (-1, 1, 1, -1)],
    [(-1, 1, 0, -0.6), (1, 1, -0.7, -1.9)],
    [(-1, 1, 1, 1), (1, 1, -1, -1), (-1, -1, 1, -1)],
)


def box(grid: Grid, on_light: bool) -> Floats:
    return colored(grid.corners()[_BOX_EDGES], _GREY_ON_LIGHT if on_light else _GREY_ON_DARK)


def axes(corners: Floats, view: Floats) -> Floats:
    """Return the world axes with their letters, starting at the box's lowest corner."""
    start = corners[(corners @ (1, 1, 1)).argmin()]
    length = 0.16 * np.linalg.norm(np.ptp(corners, axis=0))
    right_and_up = view[:3, :2].T / np.linalg.norm(view[:3, 0])
    parts = []
    for step, color, letter in zip(np.eye(3) * length, AXIS_COLORS, _LETTERS, strict=True):
        strokes = np.reshape(letter, (-1, 2)) @ right_and_up * 0.035 * length
        parts.append(colored([start, start + step, *(start + 1.15 * step + strokes)], color))
    return np.concatenate(parts)


def cell_marker(grid: Grid, cell: tuple[int, int, int], color: Color) -> Floats:
    """Outline a cell, with lines out to the box, since the cell may be smaller than a pixel."""
    rays = np.tile(np.add(cell, 0.5), (3, 2, 1))
    for axis in range(3):
        rays[axis, :, axis] = 0, grid.shape[axis] - 1
    return colored(grid.to_world(np.vstack([cell + UNIT_CUBE[_BOX_EDGES], *rays])), color)


def outline(low: Floats, high: Floats, color: Color) -> Floats:
    """Outline a box given in world coordinates."""
    return colored(low + UNIT_CUBE[_BOX_EDGES] * (high - low), color)


def cuboids(grid: Grid, low: Floats, high: Floats, color: Color) -> Floats:
    """Outline the boxes between two (N, 3) arrays of grid indices."""
    ends = low[:, None] + UNIT_CUBE[_BOX_EDGES] * (high - low)[:, None]
    return colored(grid.to_world(ends.reshape(-1, 3)), color)


def draw(frame: Frame, vertices: Floats, flags: int = moderngl.NOTHING, pixels: int = 1) -> None:
    # Subtract the first point, so that float32 stays precise far from the origin.
    target, device, first = frame.target, frame.target.device, vertices[0, :3]
    to_clip = np.vstack([frame.to_clip[:3], frame.to_clip[3] + first @ frame.to_clip[:3]])
    relative = (vertices - (*first, 0, 0, 0)).astype(np.float32)
    program = device.program("rendering/lines.vert.glsl", "rendering/lines.frag.glsl")
    width = pixels * target.supersampling
    program.bind({"to_clip": to_clip, "texel": 2 / np.array(target.texels), "width": width})
    with device.arena() as arena, device.canvas.bound(flags):
        buffer = arena.buffer(relative.nbytes)
        buffer.orphan()  # the last frame may still be reading it
        buffer.write(relative)
        with program.reading([(buffer, "3f 3f", "position", "vertex_color")]) as array:
            array.render(moderngl.LINES, len(relative), instances=width**2)


def colored(points: ArrayLike, color: Color) -> Floats:
    return np.hstack([points, np.broadcast_to(color, np.shape(points))], dtype=np.float64)
