"""Moving a mesh's vertices without changing the volume of any closed piece."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mcubes_gpu.core import Array, Floats, Mask
from mcubes_gpu.filters.pieces import Pieces
from mcubes_gpu.filters.walls import Joined
from mcubes_gpu.geometry import Mesh, lengths
from mcubes_gpu.geometry.mesh import vertex_areas, with_new_normals

_MAX_VOLUME_CHANGE = 0.25  # the largest share that a step along the normals can restore
_TOLERANCE = 0.002
_WALL_TOLERANCE = 0.03  # looser, as restoring a piece with shared walls dents its neighbours
_ROUNDS = 6


def preserve_volumes(joined: Joined, moves: Array, free: Mask, is_open: Mask) -> Mesh:
    """Return the mesh after `moves`, with new normals. Twins stay together.

    A small or thin piece whose volume would change too much gets only part of its moves. Each
    piece's free vertices then step along their normals to restore it, unless a vertex `is_open`.
    """
    mesh, pieces = joined.mesh, Pieces(joined.mesh)
    start = pieces.centred(mesh.vertices)
    closed = pieces.sums(is_open) == 0
    wanted = pieces.volumes(start, closed)
    is_walled = pieces.sums(joined.on_wall) > 0

    def errors(points: Floats, chosen: Mask) -> Floats:
        with np.errstate(all="ignore"):
            ratios = pieces.volumes(points, chosen) / wanted
            return np.where(chosen, np.nan_to_num(ratios - 1, nan=1), 0)

    def with_neighbours(chosen: Mask) -> Mask:
        touched = joined.over_twins(np.logical_or, chosen[pieces.of_vertex])
        return np.asarray(closed & (pieces.sums(touched) > 0))

    shares, distorted = np.ones(pieces.count), closed
    for _ in range(_ROUNDS):
        taken = moves * joined.over_twins(np.minimum, shares[pieces.of_vertex])[:, None]
        distorted = abs(errors(start + taken, with_neighbours(distorted))) > _MAX_VOLUME_CHANGE
        shares[distorted] /= 2

    gradients = np.where(free[:, None], vertex_areas(start + taken, mesh.faces), 0)  # of the volume
    gradients[~closed[pieces.of_vertex]] = 0
    areas = lengths(gradients)
    outward = gradients / np.maximum(areas, 1e-300)[:, None]
    steps_for = _solver(joined, pieces, areas, outward)
    vertices, off = mesh.vertices + taken, closed
    for _ in range(_ROUNDS):
        vertices = vertices.astype(mesh.vertices.dtype)
        error = errors(pieces.centred(vertices), closed if is_walled.any() else off)
        if not (off := abs(error) > _TOLERANCE).any():
            break
        steps = steps_for(np.where(off, np.clip(error, -1, 1), 0) * wanted)
        vertices = vertices - joined.over_twins(np.add, outward * steps[pieces.of_vertex, None])
    # A piece whose volume the vertices are too coarse to restore stays as it was.
    off &= ~is_walled | (abs(error) > _WALL_TOLERANCE)
    stays = joined.over_twins(np.logical_or, off[pieces.of_vertex])
    vertices = np.where(stays[:, None], mesh.vertices, vertices).astype(mesh.vertices.dtype)
    return with_new_normals(replace(mesh, vertices=vertices))


def _solver(
    joined: Joined, pieces: Pieces, areas: Array, outward: Array
) -> Callable[[Array], Array]:
    """Return a map from pieces' excess volumes to inward steps, allowing for shared walls."""
    from scipy import sparse
    from scipy.sparse.linalg import cg

    totals, wall = pieces.sums(areas), np.flatnonzero(joined.on_wall)
    scales = np.where(totals > 0, np.maximum(totals, 1e-300) ** -0.5, 0)
    owners = pieces.of_vertex[wall]
    weights = np.sqrt(joined.over_twins(np.minimum, areas)[wall]) * scales[owners]
    places = (3 * joined.first_twins[wall, None] + np.arange(3)).ravel(), owners.repeat(3)
    entries = (outward[wall] * weights[:, None]).ravel()
    motions = sparse.csc_array((entries, places), shape=(outward.size, pieces.count))
    # The 0.99 avoids a singular matrix: a cavity and the piece that fills it give one equation.
    coupling = 0.99 * (motions.T @ motions)
    matrix = coupling + sparse.diags_array(1 - coupling.diagonal())
    return lambda excess: scales * cg(matrix, scales * excess, rtol=1e-9, maxiter=200)[0]
