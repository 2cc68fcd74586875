"""A drop-in replacement for the two meshing functions of PyMCubes, whose module is `mcubes`."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from mcubes_gpu.core import Array, Error, InputError, check_memory, finite, on_host
from mcubes_gpu.geometry import bounding_corners

from .classic import classic_surface, single_level

__all__ = ["marching_cubes", "marching_cubes_func"]


class _ShapeError(Error, RuntimeError):
    pass


def marching_cubes(volume: Array, isovalue: float) -> tuple[Array, Array]:
    """Return float64 vertices, which are indices into `volume`, and uint64 triangles.

    What is above `isovalue` is inside. As in PyMCubes, that is first rounded to float32.
    """
    if (data := np.asanyarray(on_host(volume))).ndim != 3:
        raise _ShapeError("Only three-dimensional arrays are supported.")
    return _surface(data, single_level("isovalue", isovalue))


def marching_cubes_func(
    lower: Sequence[float],
    upper: Sequence[float],
    numx: int,
    numy: int,
    numz: int,
    f: Callable[[float, float, float], float],
    isovalue: float,
) -> tuple[Array, Array]:
    """Mesh `f(x, y, z)` on a grid from `lower` to `upper`. It is called with one point at a time.

    A function that was written for numbers may give wrong values for arrays, and no error. If
    yours takes arrays, `extract` is much faster.
    """
    low, high = bounding_corners((lower, upper))
    if min(shape := (numx, numy, numz)) < 2:
        raise InputError("numx, numy and numz must each be at least 2.")
    level, count = finite("isovalue", isovalue), int(numx) * int(numy) * int(numz)
    check_memory(8 * count, "The grid")
    steps = (high - low) / np.subtract(shape, 1)
    axes = ((low[n] + steps[n] * np.arange(shape[n])).tolist() for n in range(3))
    values = np.fromiter(map(float, itertools.starmap(f, itertools.product(*axes))), float, count)
    vertices, triangles = _surface(values.reshape(shape), level)
    return low + steps * vertices, triangles


def _surface(data: Array, level: float) -> tuple[Array, Array]:
    vertices, faces = classic_surface(data, level, ties_are_low=True)
    return vertices, faces.astype(np.uint64, order="C")
