"""Moving a mesh's vertices without changing the volume of any closed piece."""

import numpy as np

from mcubes_gpu.core import Array, Floats, Mask, Mesh
from mcubes_gpu.core.mesh import FACE_CHUNK, changed, face_corners
from mcubes_gpu.filters.pieces import pieces_of

_MAX_VOLUME_CHANGE = 0.25  # of a piece's volume, that a step along its normals can put right
_TOLERANCE = 0.002
_ROUNDS = 6


def preserve_volumes(mesh: Mesh, moves: Array, free: Mask, closed: bool) -> Mesh:
    """The mesh after `moves`, with new normals.

    A small or thin piece that the moves would crush gets only part of them. Then each piece's free
    vertices step along their normals until it has its old volume. Unless the mesh is `closed`, a
    piece with any other vertex is open, and has no volume to keep.
    """
    pieces = _Pieces(mesh)
    start = pieces.centred(mesh.vertices)
    kept = np.full(pieces.count, True) if closed else pieces.sums(~free) == 0
    wanted = pieces.volumes(start, kept)

    def errors(points: Floats, chosen: Mask) -> Floats:
        with np.errstate(all="ignore"):
            ratios = pieces.volumes(points, chosen) / wanted
            return np.where(chosen, np.nan_to_num(ratios - 1, nan=1), 0)

    shares, crushed = np.ones(pieces.count), kept
    for _ in range(_ROUNDS):
        points = start + moves * shares[pieces.of_vertex, None]
        crushed = abs(errors(points, crushed)) > _MAX_VOLUME_CHANGE
        shares[crushed] /= 2

    gradients = np.where(free[:, None], vertex_areas(points, mesh.faces), 0)  # of the volume
    areas = np.linalg.norm(gradients, axis=1)
    outward, rates = gradients / np.maximum(areas, 1e-300)[:, None], pieces.sums(areas)
    vertices, off = mesh.vertices + (points - start), kept
    for _ in range(_ROUNDS):
        vertices = vertices.astype(mesh.vertices.dtype)
        error = errors(pieces.centred(vertices), off)
        if not (off := abs(error) > _TOLERANCE).any():
            break
        steps = np.where(off, np.clip(error, -1, 1), 0) * wanted / np.maximum(rates, 1e-300)
        vertices = vertices - outward * steps[pieces.of_vertex, None]
    # What is too small for the vertices' precision stays as it was.
    vertices = np.where(off[pieces.of_vertex, None], mesh.vertices, vertices)
    vertices = vertices.astype(mesh.vertices.dtype)

    normals = vertex_areas(pieces.centred(vertices), mesh.faces)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    normals = np.where(lengths > 0, normals / np.maximum(lengths, 1e-300), mesh.normals)
    return changed(mesh, vertices=vertices, normals=normals.astype(np.float32))


def vertex_areas(points: Floats, faces: Array) -> Floats:
    """For each vertex, a third of the area around it, as an outward vector."""
    crosses = np.empty((3, len(faces)))
    for chunk, (a, b, c) in face_corners(points, faces):
        crosses[:, chunk] = np.cross(b - a, c - a).T / 6
    corners = faces.T.astype(np.intp, order="C")
    sums = [sum(np.bincount(corner, part, len(points)) for corner in corners) for part in crosses]
    return np.column_stack(sums)


class _Pieces:
    def __init__(self, mesh: Mesh) -> None:
        self._faces = mesh.faces
        self.of_vertex = pieces_of(len(mesh.vertices), mesh.faces)
        self._of_face = self.of_vertex[mesh.faces[:, 0]]
        self.count = int(self.of_vertex.max()) + 1
        member = np.empty(self.count, np.intp)
        member[self.of_vertex] = np.arange(len(mesh.vertices))
        self._origins = mesh.vertices[member].astype(np.float64)[self.of_vertex]

    def centred(self, vertices: Array) -> Floats:
        """Each piece from a vertex of its own, so that a speck far out keeps its digits."""
        points: Floats = vertices - self._origins
        return points

    def sums(self, values: Array) -> Array:
        return np.bincount(self.of_vertex, values, self.count)

    def volumes(self, points: Floats, chosen: Mask) -> Array:
        wanted = np.flatnonzero(chosen[self._of_face])
        cones = np.empty(len(wanted))
        for at in range(0, len(wanted), FACE_CHUNK):
            a, b, c = points.take(self._faces[wanted[at : at + FACE_CHUNK]].T, axis=0)
            cones[at : at + FACE_CHUNK] = np.einsum("ij,ij->i", a, np.cross(b, c))
        return np.bincount(self._of_face[wanted], cones, self.count) / 6
