"""How vertices get from the grid to the world, and how far they keep from the samples."""

import functools

import numpy as np

from mcubes_gpu.core import Array, Floats, Grid
from mcubes_gpu.gl import Arena, Inputs

EDGE_MARGIN = 1e-3  # of a cell
_MAX_EDGE_MARGIN = 0.05
_FLOAT_STEPS = 6  # a cap draws back by a quarter of the margin, which must still be a whole step


class Placement:
    """The uniforms that shaders/marching_cubes/vertex.glsl places vertices with.

    Shaders work in float32. Where that is too coarse for a grid far from the origin, they work
    relative to `anchor`, which is added later in float64.
    """

    def __init__(self, arena: Arena, grid: Grid) -> None:
        margins = _margins(grid, grid.origin)
        far = margins.max() > _MAX_EDGE_MARGIN
        self.anchor = grid.origin if far else None
        origin = np.zeros(3) if far else grid.origin
        margins = np.minimum(_margins(grid, origin), 0.25) if far else margins
        self.defines = {"UNEVEN": int(grid.slice_shifts is not None)}
        self.inputs: Inputs = {
            "world_origin": origin,
            **_orientation(grid.axes.tobytes()),
            "edge_margin": margins[::-1],
        }
        if grid.slice_shifts is not None:
            shifts = np.pad(grid.slice_shifts[:, ::-1], ((0, 0), (0, 1))).astype(np.float32)
            self.inputs = {**self.inputs, "slice_shifts": arena.array_of(shifts)}

    def anchored(self, positions: Array) -> Array:
        """In the world, from what the shaders gave."""
        return positions if self.anchor is None else positions + self.anchor


@functools.lru_cache
def _orientation(axes: bytes) -> Inputs:
    to_world = np.frombuffer(axes).reshape(3, 3)[:, ::-1]  # the texture's axes are reversed
    normal_to_world = np.linalg.inv(to_world).T
    return {
        "to_world": to_world.T,
        "normal_to_world": normal_to_world.T / abs(normal_to_world).max(),
        "mirrored": bool(np.linalg.slogdet(to_world).sign < 0),
    }


def _margins(grid: Grid, origin: Floats) -> Floats:
    """For each axis, the part of an edge that surely changes a float32 coordinate."""
    offsets = grid.corners() - grid.origin
    reach = np.maximum(abs(offsets + origin), abs(offsets)).max(axis=0)
    steps = np.ldexp(1.0, np.frexp(reach)[1] - 24)
    steps_per_edge = (abs(grid.axes) / steps[:, None]).max(axis=0)
    if grid.slice_shifts is not None:
        steps_per_edge[2] *= 1 + np.diff(grid.slice_shifts[:, 2]).min()
    margins: Floats = np.maximum(EDGE_MARGIN, _FLOAT_STEPS / steps_per_edge)
    return margins
