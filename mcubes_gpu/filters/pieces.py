"""A mesh's connected components (pieces), and the filters that choose among them."""

from dataclasses import dataclass, replace

import numpy as np

from mcubes_gpu.core import Array, Faces, Floats, InputError, Mask, finite
from mcubes_gpu.core.arrays import components, runs
from mcubes_gpu.filters import Filter
from mcubes_gpu.geometry import Mesh, lengths, take
from mcubes_gpu.geometry.mesh import face_corners, face_crosses
from mcubes_gpu.gl import OpenDevice

_ENCLOSED = 0.05  # a winding number; far below 1, as a solid may be open at the border


class Pieces:
    """A mesh's connected components, numbered from 0. An unused vertex is a piece of its own."""

    def __init__(self, mesh: Mesh) -> None:
        if len(mesh.faces) and not 0 <= mesh.faces.min() <= mesh.faces.max() < len(mesh.vertices):
            raise InputError(f"Faces must number the {len(mesh.vertices):,} vertices from 0.")
        self._mesh = mesh
        starts, ends = mesh.faces[:, :2].ravel(), mesh.faces[:, 1:].ravel()
        self.of_vertex = components(len(mesh.vertices), starts, ends)
        self.of_face = self.of_vertex[mesh.faces[:, 0]]
        self.count = int(self.of_vertex.max(initial=-1)) + 1
        self.members = np.empty(self.count, np.intp)  # one vertex of each piece
        self.members[self.of_vertex] = np.arange(len(mesh.vertices))

    def centred(self, vertices: Array) -> Floats:
        """Measure each piece from one of its vertices, so that a distant speck stays precise."""
        origins = self._mesh.vertices[self.members].astype(np.float64)
        points: Floats = vertices - origins.take(self.of_vertex, axis=0)
        return points

    def sums(self, per_vertex: Array) -> Array:
        return np.bincount(self.of_vertex, per_vertex, self.count)

    def _on_border(self) -> Mask:
        """Find the vertices whose outgoing and incoming half-edges do not cancel."""
        faces = self._mesh.faces
        ends = faces[:, [1, 2, 0]] - faces[:, [2, 0, 1]].astype(np.float64)
        return np.asarray(np.bincount(faces.ravel(), ends.ravel(), len(self.of_vertex)) != 0)

    def volumes(self, points: Floats, chosen: Mask) -> Array:
        """Return the chosen pieces' signed volumes, and 0 for the rest. `points` are centred."""
        wanted = np.flatnonzero(chosen[self.of_face])
        cones = np.empty(len(wanted))
        for chunk, (a, b, c) in face_corners(points, self._mesh.faces.take(wanted, axis=0)):
            cones[chunk] = np.einsum("ij,ij->i", a, np.cross(b, c))
        return np.bincount(self.of_face[wanted], cones, self.count) / 6

    def enclosed(self) -> Array:
        """Return each piece's volume: negative for a cavity, and NaN if it is open."""
        closed = self.sums(self._on_border()) == 0
        return np.where(closed, self.volumes(self.centred(self._mesh.vertices), closed), np.nan)

    def by_area(self) -> Array:
        """Return the pieces that have faces, largest first."""
        areas = [lengths(crosses) for _, crosses in face_crosses(self._mesh)]
        order = np.argsort(-np.bincount(self.of_face, np.concatenate([[], *areas])), kind="stable")
        return order[np.bincount(self.of_face)[order] > 0]

    def only(self, kept: Mask) -> Mesh:
        mesh = self._mesh
        return take(mesh, *renumbered(len(mesh.vertices), mesh.faces[kept[self.of_face]]))


@dataclass(frozen=True)
class WithoutSpecks(Filter):
    min_volume: float
    title, bytes_per_face = "--min-volume", 150

    def __post_init__(self) -> None:
        if finite("min-volume", self.min_volume) < 0:
            raise InputError(f"The least volume to keep cannot be negative: {self.min_volume}.")

    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh:
        pieces = Pieces(mesh)
        return pieces.only(~(abs(pieces.enclosed()) < self.min_volume))


class Largest(Filter):
    """Keeps the piece with the largest area, ignoring cavities within other pieces."""

    title, bytes_per_face = "--largest", 100

    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh:
        if not len(mesh.faces):
            return replace(mesh)
        pieces = Pieces(mesh)
        for piece in (order := pieces.by_area()):
            chosen, others = pieces.only(np.arange(pieces.count) == piece), pieces.of_face != piece
            is_cavity = len(order) > 1 and chosen.volume < 0 and chosen.is_watertight
            if not is_cavity or _winding_number(mesh, others, chosen.vertices[0]) < _ENCLOSED:
                break
        return chosen


def split(mesh: Mesh) -> list[Mesh]:
    pieces = Pieces(mesh)
    vertex_order, sizes = np.argsort(pieces.of_vertex, kind="stable"), np.bincount(pieces.of_vertex)
    numbers = np.empty(len(vertex_order), np.int32)
    numbers[vertex_order] = runs(sizes)[1]
    faces = numbers[mesh.faces[np.argsort(pieces.of_face, kind="stable")]]
    kept = np.split(vertex_order, np.cumsum(sizes))
    own = np.split(faces, np.cumsum(np.bincount(pieces.of_face)))
    return [take(mesh, kept[piece], own[piece].copy()) for piece in pieces.by_area()]


def _winding_number(mesh: Mesh, faces: Mask, point: Array) -> float:
    """Sum the faces' solid angles (Van Oosterom and Strackee) as a share of the sphere."""
    total = 0.0
    for _, corners in face_corners(mesh.vertices, mesh.faces[faces]):
        a, b, c = corners - point.astype(np.float64)
        la, lb, lc = map(lengths, (a, b, c))
        x = la * lb * lc + np.vecdot(a, b) * lc + np.vecdot(b, c) * la + np.vecdot(c, a) * lb
        total += float(np.arctan2(np.vecdot(a, np.cross(b, c)), x).sum())
    return total / (2 * np.pi)


def mask_of(indices: Array, count: int) -> Mask:
    mask = np.zeros(count, bool)
    mask[indices] = True
    return mask


def renumbered(count: int, faces: Array) -> tuple[Mask, Faces]:
    """Return a mask of the used vertices, and the faces renumbered to those."""
    used = mask_of(faces, count)
    return used, (np.cumsum(used, dtype=np.int32) - 1)[faces]
