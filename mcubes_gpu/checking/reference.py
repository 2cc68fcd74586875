"""Marching cubes in NumPy, to check a driver against. The two share only the case table."""

import itertools
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Floats, Mask
from mcubes_gpu.marching_cubes.placement import EDGE_MARGIN
from mcubes_gpu.marching_cubes.table import MAX_CELL_TRIANGLES, case_table


class Expected(NamedTuple):
    """The expected corners of all triangles, in the GPU's order and in array coordinates."""

    positions: Floats
    normals: Floats
    is_stable: Mask  # true where rounding cannot change which rule gives the normal
    vertex_count: int


def expected_surface(data: Array, level: float) -> Expected:
    """Mesh `data`, taking samples at or above the level as inside."""
    values = data.astype(np.float64)
    inside = values >= level
    starts, axes = _edges(inside)
    along = np.eye(3, dtype=np.intp)[axes]
    a, b = (tuple(np.moveaxis(end, -1, 0)) for end in (starts, starts + along))
    rise = values[b] - values[a]
    t = np.clip((level - values[a]) / rise, EDGE_MARGIN, 1 - EDGE_MARGIN)[..., None]

    # Use central differences unless the edge disagrees, as shaders/marching_cubes/vertex.glsl does.
    downhill = -np.stack(list(np.gradient(values)), axis=-1)
    normals = downhill[a] * (1 - t) + downhill[b] * t
    agreement = (normals * along).sum(axis=-1) / -rise
    normals = np.where((agreement < 0.1)[..., None] & (along == 1), -rise[..., None], normals)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    crossed = sum(int(np.diff(inside, axis=axis).sum()) for axis in range(3))
    return Expected(starts + t * along, normals, abs(agreement - 0.1) > 0.01, crossed)


def _edges(inside: Mask) -> tuple[Array, Array]:
    """Return the start and axis of each triangle corner's edge. The table's x is the last axis."""
    counts = np.subtract(inside.shape, 1)
    cases = np.zeros(counts, np.intp)
    for corner, offset in enumerate(itertools.product((0, 1), repeat=3)):
        cases += inside[tuple(map(slice, offset, counts + offset))].astype(np.intp) << corner
    table = case_table().astype(np.intp)
    *cells, ranks = np.nonzero(np.arange(MAX_CELL_TRIANGLES) < table[cases, 0, 3, None])
    edges = table[cases[tuple(cells)], ranks][:, [0, 2, 1]]  # reversing the axes mirrors them
    return np.stack(cells, axis=-1)[:, None] + (edges[..., None] >> (2, 1, 0) & 1), 2 - (edges >> 3)
