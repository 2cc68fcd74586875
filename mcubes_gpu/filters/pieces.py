"""The connected pieces of a mesh."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array, Mask, Mesh
from mcubes_gpu.core.mesh import changed, face_corners, face_crosses, lengths, take
from mcubes_gpu.filters import Filter, OpenDevice

_ENCLOSED = 0.05  # well short of 1, as the solid around a cavity may be open at the border


@dataclass(frozen=True)
class Largest(Filter):
    largest: bool = True
    title, bytes_per_face = "--largest", 100

    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh:
        return largest_piece(mesh)


def largest_piece(mesh: Mesh) -> Mesh:
    """By area, passing over the cavities in other pieces."""
    if not len(mesh.faces):
        return changed(mesh)
    pieces = pieces_of(len(mesh.vertices), mesh.faces)[mesh.faces[:, 0]]
    areas = np.concatenate([lengths(crosses) for _, crosses in face_crosses(mesh)])
    order = np.argsort(-np.bincount(pieces, areas), kind="stable")
    for piece in order:
        chosen = take(mesh, *renumbered(len(mesh.vertices), mesh.faces[pieces == piece]))
        is_cavity = len(order) > 1 and chosen.volume < 0 and chosen.is_watertight
        if not is_cavity or _winding(mesh, pieces != piece, chosen.vertices[0]) < _ENCLOSED:
            break
    return chosen


def _winding(mesh: Mesh, faces: Mask, point: Array) -> float:
    """How many times these faces wrap a point, by Van Oosterom and Strackee's solid angles."""
    total = 0.0
    for _, corners in face_corners(mesh.vertices, mesh.faces[faces]):
        a, b, c = corners - point.astype(np.float64)
        la, lb, lc = map(lengths, (a, b, c))
        below = la * lb * lc + np.vecdot(a, b) * lc + np.vecdot(b, c) * la + np.vecdot(c, a) * lb
        total += float(np.arctan2(np.vecdot(a, np.cross(b, c)), below).sum())
    return total / (2 * np.pi)


def components(count: int, starts: Array, ends: Array) -> NDArray[np.int32]:
    """For each of `count` vertices, the number of the piece that these edges join it to."""
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    labels: NDArray[np.int32] = csgraph.connected_components(graph, directed=False)[1]
    return labels


def pieces_of(count: int, faces: Array) -> NDArray[np.int32]:
    return components(count, faces[:, :2].ravel(), faces[:, 1:].ravel())


def renumbered(count: int, faces: Array) -> tuple[Mask, NDArray[np.int32]]:
    """Which of `count` vertices the faces use, and the faces once the others are gone."""
    used = np.zeros(count, bool)
    used[faces] = True
    return used, (np.cumsum(used, dtype=np.int32) - 1)[faces]
