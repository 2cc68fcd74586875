"""Moving a mesh's vertices without changing the volume of any closed piece."""

from collections.abc import Callable

import numpy as np

from mcubes_gpu.core import Array, Floats, Mask
from mcubes_gpu.filters.pieces import Pieces
from mcubes_gpu.filters.walls import Joined
from mcubes_gpu.geometry import lengths
from mcubes_gpu.geometry.mesh import vertex_areas

_MAX_VOLUME_CHANGE = 0.25  # the largest share that a step along the normals can restore
_AIM, _LIMIT = 0.002, 0.008  # the share by which a restored volume is off, and may be at most
_WALL_LIMIT = 0.03  # looser, as restoring a piece with shared walls dents its neighbours
_ROUNDS = 6


class Volumes:
    """The volumes of a mesh's closed pieces, which are those with no vertex that `is_open`."""

    def __init__(self, joined: Joined, is_open: Mask) -> None:
        self._joined, self._pieces = joined, Pieces(joined.mesh)
        self._start = self._pieces.centred(joined.mesh.vertices)
        self._closed = self._pieces.sums(is_open) == 0
        self._wanted = self._pieces.volumes(self._start, self._closed)
        self._is_walled = self._pieces.sums(joined.on_wall) > 0

    def restored(self, moves: Array, strengths: Array) -> Array:
        """Return the vertices after `moves`, and then steps along their normals that restore the
        volumes. Each vertex steps in proportion to its strength, and twins stay together.
        """
        joined, pieces, mesh = self._joined, self._pieces, self._joined.mesh
        taken = self._bearable(moves)
        gradients = vertex_areas(self._start + taken, mesh.faces)  # of the volume
        gradients[~self._closed[pieces.of_vertex]] = 0
        areas = lengths(gradients)
        outward = gradients / np.maximum(areas, 1e-300)[:, None]
        steps_for = _solver(joined, pieces, areas * strengths, outward)
        outward *= strengths[:, None]
        vertices, off = (mesh.vertices + taken).astype(mesh.vertices.dtype), self._closed
        for _ in range(_ROUNDS):
            chosen = self._closed if self._is_walled.any() else off
            errors = self._errors(pieces.centred(vertices), chosen)
            if not (off := abs(errors) > _AIM).any():
                break
            steps = steps_for(np.where(off, np.clip(errors, -1, 1), 0) * self._wanted)
            vertices -= joined.over_twins(np.add, outward * steps[pieces.of_vertex, None])
        return np.asarray(vertices)

    def lost(self, vertices: Array) -> Mask:
        """Mark the vertices of each piece whose volume is too far off, and their twins."""
        errors = self._errors(self._pieces.centred(vertices), self._closed)
        return self._vertices_of(abs(errors) > np.where(self._is_walled, _WALL_LIMIT, _LIMIT))

    def _bearable(self, moves: Array) -> Array:
        """Give only part of its moves to a small piece whose volume would change too much."""
        pieces = self._pieces
        shares, distorted = np.ones(pieces.count), self._closed
        for _ in range(_ROUNDS):
            taken = moves * self._joined.over_twins(np.minimum, shares[pieces.of_vertex])[:, None]
            touched = self._closed & (pieces.sums(self._vertices_of(distorted)) > 0)
            distorted = abs(self._errors(self._start + taken, touched)) > _MAX_VOLUME_CHANGE
            shares[distorted] /= 2
        return np.asarray(taken)

    def _errors(self, points: Floats, chosen: Mask) -> Floats:
        with np.errstate(all="ignore"):
            ratios = self._pieces.volumes(points, chosen) / self._wanted
            return np.where(chosen, np.nan_to_num(ratios - 1, nan=1), 0)

    def _vertices_of(self, chosen: Mask) -> Mask:
        return self._joined.over_twins(np.logical_or, chosen[self._pieces.of_vertex])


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
