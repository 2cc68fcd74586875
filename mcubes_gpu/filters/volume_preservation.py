"""Moving a mesh's vertices without changing the volume of any closed piece."""

from collections.abc import Callable

import numpy as np

from mcubes_gpu.core import Array, Floats, Indices, Mask, Mesh
from mcubes_gpu.core.mesh import changed, lengths, vertex_areas, with_new_normals
from mcubes_gpu.filters.pieces import Pieces

_MAX_VOLUME_CHANGE = 0.25  # of a piece's volume, that a step along its normals can put right
_TOLERANCE = 0.002
_WALLED_TOLERANCE = 0.03  # to put such a piece back would dent its neighbours
_ROUNDS = 6


def preserve_volumes(
    mesh: Mesh, moves: Array, free: Mask, closed: bool, first_twins: Indices
) -> Mesh:
    """The mesh after `moves`, with new normals. Twins, as in `walls`, stay together.

    A small or thin piece that the moves would crush gets only part of them. Then each piece's free
    vertices step along their normals until it has its old volume. Unless the mesh is `closed`, a
    piece with any other vertex is open, and has no volume to keep.
    """
    pieces = Pieces(mesh)
    start = pieces.centred(mesh.vertices)
    kept = np.full(pieces.count, True) if closed else pieces.sums(~free) == 0
    wanted = pieces.volumes(start, kept)
    own = np.arange(len(start))
    twins = np.copy(first_twins)  # each vertex's other, or itself
    twins[first_twins[first_twins != own]] = own[first_twins != own]
    neighbours = pieces.of_vertex[twins]

    def errors(points: Floats, chosen: Mask) -> Floats:
        with np.errstate(all="ignore"):
            ratios = pieces.volumes(points, chosen) / wanted
            return np.where(chosen, np.nan_to_num(ratios - 1, nan=1), 0)

    def with_neighbours(chosen: Mask) -> Mask:
        return np.asarray(kept & (chosen | (pieces.sums(chosen[neighbours]) > 0)))

    shares, crushed = np.ones(pieces.count), kept
    for _ in range(_ROUNDS):
        taken = moves * np.minimum(shares[pieces.of_vertex], shares[neighbours])[:, None]
        crushed = abs(errors(start + taken, with_neighbours(crushed))) > _MAX_VOLUME_CHANGE
        shares[crushed] /= 2

    gradients = np.where(free[:, None], vertex_areas(start + taken, mesh.faces), 0)  # of the volume
    areas = lengths(gradients)
    outward, on_wall = gradients / np.maximum(areas, 1e-300)[:, None], np.flatnonzero(twins != own)
    facing = -np.vecdot(outward[on_wall], outward[twins[on_wall]])
    pushes = np.minimum(areas, areas[twins])[on_wall] * facing * kept[neighbours[on_wall]]
    walls = pieces.of_vertex[on_wall], neighbours[on_wall]
    steps_for = _solver(pieces.sums(areas), pushes * kept[walls[0]], walls)
    vertices, off = mesh.vertices + taken, kept
    for _ in range(_ROUNDS):
        vertices = vertices.astype(mesh.vertices.dtype)
        error = errors(pieces.centred(vertices), kept if len(on_wall) else off)
        if not (off := abs(error) > _TOLERANCE).any():
            break
        steps = steps_for(np.where(off, np.clip(error, -1, 1), 0) * wanted)
        shifts = outward * steps[pieces.of_vertex, None]
        shifts[on_wall] += shifts[twins[on_wall]]
        vertices = vertices - shifts
    # What is too small for the vertices' precision stays as it was.
    off &= abs(error) > np.where(pieces.sums(twins != own), _WALLED_TOLERANCE, 0)
    stays = off[pieces.of_vertex] | off[neighbours]
    vertices = np.where(stays[:, None], mesh.vertices, vertices).astype(mesh.vertices.dtype)
    return with_new_normals(changed(mesh, vertices=vertices))


def _solver(areas: Array, pushes: Array, walls: tuple[Array, Array]) -> Callable[[Array], Array]:
    """From each piece's excess volume to its step inward, given that it pulls on its neighbours."""
    from scipy import sparse
    from scipy.sparse.linalg import cg

    # With a little slack, as a cavity and the piece that fills it are one equation twice.
    pulls = sparse.csr_array((0.99 * pushes, walls), shape=(len(areas),) * 2)
    scales = np.where(areas > 0, np.maximum(areas, 1e-300) ** -0.5, 0)
    matrix = sparse.eye_array(len(areas)) - pulls * scales * scales[:, None]
    return lambda excess: scales * cg(matrix, scales * excess, rtol=1e-9, maxiter=200)[0]
