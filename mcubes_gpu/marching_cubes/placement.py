"""The grid-to-world transform, and the margin that keeps vertices off the samples."""

import functools

import numpy as np

from mcubes_gpu.core import Array, Floats
from mcubes_gpu.geometry import Grid
from mcubes_gpu.gl import Arena, Inputs

EDGE_MARGIN = 1e-3  # in cells
_MAX_EDGE_MARGIN = 0.05
_FLOAT_STEPS = 6  # float32 steps in a margin; a cap draws back a quarter of it, still a whole step


class Placement:
    """The uniforms that shaders/marching_cubes/vertex.glsl places vertices with.

    Shaders work in float32. Where that is too coarse for a grid far from the origin, they work
    relative to `anchor`, which is added later in float64.
    """

    def __init__(self, arena: Arena, grid: Grid) -> None:
        far, margins = _precision(grid)
        self.anchor = grid.origin if far else None
        origin = np.zeros(3) if far else grid.origin
        self.defines = {"UNEVEN": int(grid.slice_shifts is not None)}
        self.inputs: Inputs = {
            "world_origin": origin.tolist(),
            **_orientation(grid.axes.tobytes()),
            "edge_margin": margins[::-1],
        }
        if grid.slice_shifts is not None:
            shifts = np.pad(grid.slice_shifts[:, ::-1], ((0, 0), (0, 1))).astype(np.float32)
            self.inputs = {**self.inputs, "slice_shifts": arena.array_of(shifts)}

    def anchored(self, positions: Array) -> Array:
        return positions if self.anchor is None else positions + self.anchor


def edge_margins(grid: Grid) -> Floats:
    """Return each axis's least distance from a vertex to a sample, in cells."""
    return np.array(_precision(grid)[1])


def _precision(grid: Grid) -> tuple[bool, list[float]]:
    """Return whether the grid is too far from the origin for float32, and its edge margins."""
    if grid.slice_shifts is None:
        return _precision_of_even(grid.shape, grid.affine.tobytes())
    return _measured_precision(grid)


@functools.lru_cache  # uncached, it takes a tenth of the time to mesh a small array
def _precision_of_even(shape: tuple[int, int, int], affine: bytes) -> tuple[bool, list[float]]:
    return _measured_precision(Grid(shape, np.frombuffer(affine).reshape(4, 4)))


def _measured_precision(grid: Grid) -> tuple[bool, list[float]]:
    margins = _margins(grid, grid.origin)
    if max(margins) <= _MAX_EDGE_MARGIN:
        return False, margins
    return True, [min(margin, 0.25) for margin in _margins(grid, np.zeros(3))]


@functools.lru_cache
def _orientation(axes: bytes) -> Inputs:
    to_world = np.frombuffer(axes).reshape(3, 3)[:, ::-1]  # the texture's axes are reversed
    normal_to_world = np.linalg.inv(to_world).T
    return {
        "to_world": to_world.T.astype(np.float32, order="C"),
        "normal_to_world": (normal_to_world.T / abs(normal_to_world).max()).astype(np.float32),
        "mirrored": bool(np.linalg.slogdet(to_world).sign < 0),
    }


def _margins(grid: Grid, origin: Floats) -> list[float]:
    """Return for each axis a fraction of an edge that float32 rounding cannot undo.

    On a tilted grid, the rounding of every world coordinate moves a vertex along each axis.
    """
    offsets = grid.corners() - grid.origin
    reach = np.maximum(abs(offsets + origin), abs(offsets)).max(axis=0)
    steps = np.ldexp(1.0, np.frexp(reach)[1] - 24)
    cells_per_step = abs(np.linalg.inv(grid.axes)) @ steps
    if grid.slice_shifts is not None:
        cells_per_step[2] /= 1 + np.diff(grid.slice_shifts[:, 2]).min()
    return [max(EDGE_MARGIN, margin) for margin in (_FLOAT_STEPS * cells_per_step).tolist()]
