"""The derivatives of the vertices that shaders/marching_cubes/trilinear puts inside cells.

Their formulas are written again here, for autograd to differentiate. In a cell with a corner that
is not finite, they get no gradient.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.geometry.grid import UNIT_CUBE
from mcubes_gpu.marching_cubes.placement import EDGE_MARGIN
from mcubes_gpu.marching_cubes.sites import flat_indices, samples_around

from .edges import Gradients

_NEWTON_STEPS = 4


def add_inner_gradients(
    gradients: Gradients, vertices: Array, faces: Array, outputs: Array
) -> Array:
    """Return `outputs` for the edges' vertices alone, with what reaches them through inner ones."""
    x, y = (along != np.floor(along) for along in vertices.T[:2])
    inner = np.flatnonzero(x & y)  # so far, with some of the caps' vertices
    inner = inner[samples_around(vertices.take(inner, axis=0), gradients.shape)[1].all(axis=1)]
    if not len(inner):
        return outputs
    owners, neighbours, is_ring = _neighbours(faces, inner, len(vertices))
    points, of_inner = (rows.take(inner, axis=0).T for rows in (vertices, outputs))
    cells, outputs = np.floor(points), outputs.copy()
    outputs[inner] = 0
    if is_ring.any():  # a ring's six vertices are consecutive
        own = (rows[:, is_ring].reshape(3, -1, 6).swapaxes(1, 2) for rows in (points, of_inner))
        _add(gradients, _ring_vertices, cells[:, is_ring][:, ::6], *own)
    if len(owners):
        counts, cells = np.bincount(owners), cells[:, ~is_ring]
        sums = [np.bincount(owners, along) for along in vertices.take(neighbours, axis=0).T]
        means = np.divide(sums, counts) - cells
        of_means = _add(gradients, _middle_vertices, cells, means, of_inner[:, ~is_ring])
        for axis, passed in enumerate((of_means / counts).astype(np.float32)):
            np.add.at(outputs.reshape(-1), 3 * neighbours + axis, passed.take(owners))
    return outputs


def _neighbours(faces: Array, inner: Indices, count: int) -> tuple[Indices, Indices, Mask]:
    """List the edges that leave the loops' middles, as places among those and as the other ends.

    Also say which inner vertices are in rings. Only those have inner vertices for neighbours.
    """
    places, is_ring = np.full(count, -1, np.int32), np.zeros(len(inner), bool)
    places[inner] = np.arange(len(inner))
    corners = np.flatnonzero(faces >= int(inner[0]))  # in a single brick, inner vertices come last
    owners = places.take(faces.take(corners))
    corners, owners = corners[owners >= 0], owners[owners >= 0]
    ends = faces.take(corners + np.where(corners % 3 == 2, -2, 1)).astype(np.intp)
    is_ring[owners[places.take(ends) >= 0]] = True
    kept = ~is_ring.take(owners)
    return np.cumsum(~is_ring).take(owners[kept]) - 1, ends[kept], is_ring


def _add(
    gradients: Gradients,
    formula: Callable[[Tensor, Tensor], Tensor],
    cells: Array,
    places: Array,
    outputs: Array,
) -> Array:
    """Add the gradients of the cells' corners, and return those of the formula's `places`.

    In all these arrays the first axis has x, y and z, and the last has the cells.
    """
    corners = np.add.outer(*(flat_indices(one, gradients.shape) for one in (UNIT_CUBE, cells.T)))
    heights = gradients.heights(corners)
    is_known = np.isfinite(heights).all(axis=0)
    given = (np.where(is_known, heights, 1).reshape(2, 2, 2, -1), places, outputs * is_known)
    own, starts, of_placed = (torch.from_numpy(one.astype(float, order="C")) for one in given)
    inputs = own.requires_grad_(), starts.requires_grad_()
    with torch.enable_grad():
        placed = formula(own / own.abs().amax(dim=(0, 1, 2)), starts)
    of_own, of_starts = torch.autograd.grad(placed, inputs, of_placed, materialize_grads=True)
    gradients.add(corners.ravel(), of_own.numpy().ravel())
    return of_starts.numpy()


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
    """Follow `ring_vertex`. Each coordinate is one of two crossings, and `placed` tells which."""
    low, high = torch.stack([heights.movedim(axis, 0) for axis in range(3)], dim=3).flatten(1, 2)
    (a, b, c, d), (rise_a, rise_b, rise_c, rise_d) = low, high - low
    constant, square = a * d - b * c, rise_a * rise_d - rise_b * rise_c
    linear = a * rise_d + d * rise_a - b * rise_c - c * rise_b
    divisor = 2 * torch.where(square == 0, 1, square)
    middle = (-linear / divisor).clamp(0, 1)
    half = ((linear.square() - 4 * constant * square) / divisor.square()).clamp(1e-12, 1).sqrt()
    first = (middle - half).clamp(EDGE_MARGIN, 1 - 2 * EDGE_MARGIN)
    last = torch.maximum(middle + half, first + EDGE_MARGIN).clamp(max=1 - EDGE_MARGIN)
    return torch.where(placed < placed.mean(dim=1, keepdim=True), first[:, None], last[:, None])
