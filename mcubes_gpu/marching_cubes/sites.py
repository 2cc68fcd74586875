"""Telling which samples placed a vertex, from its position in the grid's indices."""

import numpy as np

from mcubes_gpu.core import Array, Floats, Indices
from mcubes_gpu.geometry import Grid
from mcubes_gpu.marching_cubes.placement import edge_margins


def index_margins(shape: tuple[int, ...]) -> Floats:
    i, j, k = shape
    return edge_margins(Grid((i, j, k), np.eye(4)))


def samples_around(vertices: Array, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """Return the first sample of each vertex's edge or cell, and the step to the last, as floats.

    The step is 1 along one axis for an edge, and along all three inside a cell. For a cap it is 0,
    as a cap's vertex is nearer to its sample than the margin lets any other come.
    """
    slack = index_margins(shape).astype(vertices.dtype) / 2
    slack = slack[0] if slack.min() == slack.max() else slack  # NumPy is slow to repeat three
    starts = np.floor(vertices + slack)
    return starts, np.ceil(vertices - slack) - starts


def flat_indices(indices: Array, shape: tuple[int, ...]) -> Indices:
    """Convert (n, 3) whole numbers of any type. `ravel_multi_index` takes a third longer."""
    i, j, k = indices.astype(np.intp).T
    return np.asarray((i * shape[1] + j) * shape[2] + k)


def without_margins(data: Array, level: float, vertices: Array) -> Array:
    """Interpolate along the edges again, in float64, so that a vertex may lie on a sample."""
    starts, steps = samples_around(vertices, data.shape)
    a, b = (data[tuple(end.astype(np.intp).T)].astype(float) for end in (starts, starts + steps))
    with np.errstate(all="ignore"):
        shares = np.where(np.isfinite(b - a), (level - a) / (b - a), 0.5)
    is_inner = steps[:, 0] * steps[:, 1] > 0
    return np.where(is_inner[:, None], vertices, starts + steps * shares[:, None])
