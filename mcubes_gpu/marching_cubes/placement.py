"""The grid-to-world transform, and the margin that keeps vertices off the samples."""

import functools
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Floats
from mcubes_gpu.geometry import Grid
from mcubes_gpu.geometry.layers import Layers
from mcubes_gpu.gl import Arena, Inputs

EDGE_MARGIN = 1e-3  # in cells
_MAX_EDGE_MARGIN, _MAX_ANCHORED_MARGIN = 0.05, 0.25
_FLOAT_STEPS = 6  # float32 steps in a margin; a cap draws back a quarter of it, still a whole step


class Placement:
    """The uniforms that shaders/marching_cubes/vertex.glsl places vertices with.

    Shaders work in float32. Where that is too coarse for a grid far from the origin, they work
    relative to `anchor`, which is added later in float64.
    """

    def __init__(self, arena: Arena, grid: Grid) -> None:
        inputs: dict[str, Any] = {**_orientation(grid.axes.tobytes())}
        if grid.layers is None:
            far, margins = _precision(grid.shape, grid.affine.tobytes())
            inputs["edge_margin"] = margins[::-1]
        else:
            table, (_, j, k) = LayerTable.of(grid, grid.layers), grid.shape
            far = table.is_anchored
            inputs |= {"layers": arena.array_of(table.rows()), "first_layers": (0, k, k + j)}
        self.anchor = grid.origin if far else None
        self.defines = {"UNEVEN": int(grid.layers is not None)}
        self.inputs: Inputs = {"world_origin": [0.0] * 3 if far else grid.origin.tolist(), **inputs}

    def anchored(self, positions: Array) -> Array:
        return positions if self.anchor is None else positions + self.anchor


def edge_margins(grid: Grid) -> Floats:
    """Return how far from the samples a vertex may be kept, in the affine's steps on each axis."""
    if grid.layers is None:
        return np.array(_precision(grid.shape, grid.affine.tobytes())[1])
    table = LayerTable.of(grid, grid.layers)
    return np.array([(own * table.steps(axis)).max() for axis, own in enumerate(table.margins)])


class LayerTable:
    """An uneven grid's layers, as shaders/marching_cubes/world.glsl reads them.

    A sample's position is the sum of a vector for each of its three layers. On a rectilinear grid
    those are its coordinates, so fine cells near zero keep all of float32's precision.
    """

    def __init__(self, grid: Grid, layers: Layers, is_anchored: bool) -> None:
        self._layers, self.is_anchored = layers, is_anchored
        self.terms = [np.outer(layers.places[axis], grid.axes[:, axis]) for axis in range(3)]
        self.terms[2] += layers.slides @ grid.axes[:, :2].T
        for way, axis in enumerate([] if is_anchored else abs(grid.axes).argmax(axis=1)):
            self.terms[axis][:, way] += grid.origin[way]

        most = [abs(own).max(axis=0) for own in self.terms]
        self.margins: list[Floats] = []
        for axis, own in enumerate(map(abs, self.terms)):
            reach = np.maximum(own[:-1], own[1:]) + (most[axis - 1] + most[axis - 2])
            rounding = _float_steps(reach) @ abs(np.linalg.inv(grid.axes))[axis]
            self.margins.append(np.maximum(_FLOAT_STEPS * rounding / self.steps(axis), EDGE_MARGIN))
        self._widest = max(own.max() for own in self.margins)
        self.margins = [np.minimum(own, _MAX_ANCHORED_MARGIN) for own in self.margins]

    @classmethod
    def of(cls, grid: Grid, layers: Layers) -> "LayerTable":
        if (table := cls(grid, layers, False))._widest <= _MAX_EDGE_MARGIN:
            return table
        return min(table, cls(grid, layers, True), key=lambda one: one._widest)

    def steps(self, axis: int) -> Floats:
        return np.diff(self._layers.places[axis])

    def rows(self) -> Array:
        """Return two rows a layer, in the texture's order of axes. End cells repeat outwards."""
        rows = [np.zeros((len(own), 8), np.float32) for own in self.terms]
        for axis, own in enumerate(rows):
            steps = np.pad(self.steps(axis), 1, "edge")
            own[:, :3], own[:, 3] = self.terms[axis], np.pad(self.margins[axis], (0, 1), "edge")
            own[:, 4], own[:, 5] = steps[:-1], steps[1:]
        rows[2][:, 6:] = np.gradient(self._layers.slides[:, ::-1], self._layers.places[2], axis=0)
        return np.concatenate(rows[::-1]).reshape(-1, 4)


@functools.lru_cache  # uncached, it takes a tenth of the time to mesh a small array
def _precision(shape: tuple[int, int, int], affine: bytes) -> tuple[bool, list[float]]:
    """Return whether an even grid is too far from the origin for float32, and its edge margins."""
    grid = Grid(shape, np.frombuffer(affine).reshape(4, 4))
    margins = _margins(grid, grid.origin)
    if max(margins) <= _MAX_EDGE_MARGIN:
        return False, margins
    return True, [min(margin, _MAX_ANCHORED_MARGIN) for margin in _margins(grid, np.zeros(3))]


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
    cells_per_step = abs(np.linalg.inv(grid.axes)) @ _float_steps(reach)
    return [max(EDGE_MARGIN, margin) for margin in (_FLOAT_STEPS * cells_per_step).tolist()]


def _float_steps(sizes: Floats) -> Floats:
    """Return the gap between neighbouring float32 numbers of these sizes."""
    return np.where(sizes > 0, np.ldexp(1.0, np.frexp(sizes)[1] - 24), 0.0)
