"""The derivatives of the vertices that shaders/marching_cubes/trilinear puts inside cells.

Their formulas are written again here, for autograd to differentiate. In a cell with a corner that
is not finite, they get no gradient.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.marching_cubes.placement import EDGE_MARGIN
from mcubes_gpu.marching_cubes.sites import flat_indices, samples_around

from .edges import Gradients

_CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T
_NEWTON_STEPS = 4


def add_inner_gradients(
    gradients: Gradients, vertices: Array, faces: Array, outputs: Array
) -> Array:
    """Return `outputs` for the edges' vertices alone, with what reaches them through inner ones."""
    is_between = vertices != np.floor(vertices)
    inner = np.flatnonzero(is_between[:, 0] & is_between[:, 1])  # so far, with some of the caps'
    inner = inner[samples_around(vertices[inner], gradients.shape)[1].all(axis=1)]
    if not len(inner):
        return outputs
    owners, neighbours, is_ring = _neighbours(faces, inner, len(vertices))
    cells, of_inner, outputs = np.floor(vertices[inner]), outputs[inner], outputs.copy()
    outputs[inner] = 0
    if is_ring.any():
        placed = vertices[inner] - cells
        _add(gradients, _ring_vertices, cells[is_ring], placed[is_ring], of_inner[is_ring])
    if len(owners):
        middles, owners, counts = np.unique(owners, return_inverse=True, return_counts=True)
        sums = np.column_stack([np.bincount(owners, along) for along in vertices[neighbours].T])
        means = sums / counts[:, None] - cells[middles]
        of_means = _add(gradients, _middle_vertices, cells[middles], means, of_inner[middles])
        for along, passed in zip(outputs.T, (of_means.T / counts).astype("f4"), strict=True):
            np.add.at(along, neighbours, passed[owners])
    return outputs


def _neighbours(faces: Array, inner: Indices, count: int) -> tuple[Indices, Indices, Mask]:
    """List the edges that leave the middles of loops, as places in `inner` and as the other ends.

    Also say which inner vertices are in rings. Only those have inner vertices for neighbours.
    """
    is_inner, is_ring = np.zeros(count, bool), np.zeros(len(inner), bool)
    is_inner[inner] = True
    corners = np.flatnonzero(is_inner[faces.ravel()])
    owners = np.searchsorted(inner, faces.take(corners))
    ends = faces.take(corners + np.where(corners % 3 == 2, -2, 1)).astype(np.intp)
    is_ring[owners[is_inner[ends]]] = True
    kept = ~is_ring[owners]
    return owners[kept], ends[kept], is_ring


def _add(
    gradients: Gradients,
    formula: Callable[[Tensor, Tensor], Tensor],
    cells: Array,
    places: Array,
    outputs: Array,
) -> Array:
    """Add the gradients of the cells' corners, and return those of the formula's `places`."""
    corners = np.add.outer(*(flat_indices(one, gradients.shape) for one in (_CORNERS, cells)))
    heights = gradients.heights(corners).astype(np.float64)
    is_known = np.isfinite(heights).all(axis=0)
    given = np.where(is_known, heights, 1).reshape(2, 2, 2, -1), places.T.astype(float, order="C")
    with torch.enable_grad():
        own, starts = (torch.from_numpy(one).requires_grad_() for one in given)
        placed = formula(own / own.abs().amax(dim=(0, 1, 2)), starts)
    of_placed = torch.from_numpy((outputs.T * is_known).astype(float, order="C"))
    of_own, of_starts = torch.autograd.grad(
        placed, (own, starts), of_placed, materialize_grads=True
    )
    gradients.add(corners.ravel(), of_own.numpy().ravel())
    return of_starts.numpy().T


def _middle_vertices(heights: Tensor, means: Tensor) -> Tensor:
    """Follow `middle_vertex`: damped Newton steps from the mean of a loop's vertices."""
    least, most = (means / 2).clamp(min=EDGE_MARGIN), (0.5 + means / 2).clamp(max=1 - EDGE_MARGIN)
    places, (low, high) = means, heights
    rises = high - low
    for _ in range(_NEWTON_STEPS):
        x, y, z = places
        (near, far), (near_rise, far_rise) = torch.addcmul(low, rises, x), rises
        first, last = torch.lerp(near, far, y)
        pairs = (torch.lerp(near_rise, far_rise, y), far - near)
        across = [torch.lerp(below, above, z) for below, above in pairs]
        slope, height = torch.stack([*across, last - first]), torch.lerp(first, last, z)
        damped = slope.square().sum(dim=0) + 4 * height.abs() + 1e-30
        places = (places - slope * (height / damped)).clamp(least, most)
    return places


def _ring_vertices(heights: Tensor, placed: Tensor) -> Tensor:
    """Follow `ring_vertex`. Each coordinate is one of two crossings: the one nearer `placed`."""
    low, high = torch.stack([heights.movedim(axis, 0) for axis in range(3)], dim=3).flatten(1, 2)
    (a, b, c, d), (rise_a, rise_b, rise_c, rise_d) = low, high - low
    constant, square = a * d - b * c, rise_a * rise_d - rise_b * rise_c
    linear = a * rise_d + d * rise_a - b * rise_c - c * rise_b
    divisor = 2 * torch.where(square == 0, 1, square)
    middle = (-linear / divisor).clamp(0, 1)
    half = ((linear.square() - 4 * constant * square) / divisor.square()).clamp(1e-12, 1).sqrt()
    first = (middle - half).clamp(EDGE_MARGIN, 1 - 2 * EDGE_MARGIN)
    last = torch.maximum(middle + half, first + EDGE_MARGIN).clamp(max=1 - EDGE_MARGIN)
    return torch.where(2 * placed < first + last, first, last)
