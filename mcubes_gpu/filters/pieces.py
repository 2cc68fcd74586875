"""The connected pieces of a mesh."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array, Mask, Mesh
from mcubes_gpu.core.mesh import changed, face_crosses, lengths, take
from mcubes_gpu.filters import Filter, OpenDevice


@dataclass(frozen=True)
class Largest(Filter):
    largest: bool = True
    title, bytes_per_face = "--largest", 100

    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh:
        return largest_piece(mesh)


def largest_piece(mesh: Mesh) -> Mesh:
    if not len(mesh.faces):
        return changed(mesh)
    pieces = pieces_of(len(mesh.vertices), mesh.faces)[mesh.faces[:, 0]]
    areas = np.concatenate([lengths(crosses) for _, crosses in face_crosses(mesh)])
    kept = mesh.faces[pieces == np.bincount(pieces, areas).argmax()]
    return take(mesh, *renumbered(len(mesh.vertices), kept))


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
