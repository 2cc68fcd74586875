"""Making a mesh of loose triangles: joining equal positions, and finding the sharp edges."""

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array, Indices
from mcubes_gpu.core.arrays import components
from mcubes_gpu.geometry.mesh import Mesh, face_crosses, lengths

_CREASE_COSINE = np.cos(np.radians(35))


def distinct_rows(rows: Array) -> tuple[Indices, Indices]:
    """Return where each distinct row first occurs, in that order, and each row's place in that."""
    order = np.lexsort(rows.T)
    ordered = rows.take(order, axis=0)
    is_first = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])[: len(rows)]
    firsts, places = order[is_first], np.empty(len(rows), np.intp)
    places[order] = np.argsort(np.argsort(firsts))[np.cumsum(is_first) - 1]
    return np.sort(firsts), places


def border_of(faces: Array) -> tuple[Indices, Indices]:
    """Return the starts and the ends of the half-edges that no opposite one cancels."""
    starts, ends = half_edges(faces)
    keys, places = np.unique(edge_keys(starts, ends), return_inverse=True)
    net = np.bincount(places, np.sign(ends - starts), len(keys)).astype(np.intp)
    lows, highs = np.divmod(np.repeat(keys, abs(net)), 1 << 32)
    rises = np.repeat(net > 0, abs(net))
    return np.where(rises, lows, highs), np.where(rises, highs, lows)


def welded(vertices: Array, faces: Indices, share: float) -> tuple[Indices, Array]:
    """Join equal positions, and those on a border that are within this share of the mesh's size.

    Return the numbers of the vertices that are kept, and the faces among those.
    """
    from scipy.spatial import KDTree

    kept, faces = _joined(vertices, faces)
    vertices, (starts, ends) = vertices[kept], border_of(faces)
    if not len(starts):
        return kept, faces
    rim, usual = np.unique(starts), np.median(lengths(vertices[starts] - vertices[ends]))
    reach = min(share * np.ptp(vertices, axis=0).max(), usual / 10)
    pairs = KDTree(vertices[rim]).query_pairs(reach, output_type="ndarray")
    groups, moved = components(len(rim), *pairs.T), vertices.copy()
    moved[rim] = vertices[rim[np.unique(groups, return_index=True)[1][groups]]]
    still_kept, faces = _joined(moved, faces)
    return kept[still_kept], faces


def _joined(vertices: Array, faces: Array) -> tuple[Indices, Array]:
    """Join the vertices that have one position. Drop faces with a repeated one, and unused ones."""
    firsts, places = distinct_rows(vertices)
    faces = without_collapsed(places[faces])
    is_used = np.bincount(faces.ravel(), minlength=len(firsts)) > 0
    return firsts[is_used], (np.cumsum(is_used) - 1)[faces]


def without_collapsed(faces: Indices) -> Indices:
    return np.asarray(faces[(faces != faces[:, [1, 2, 0]]).all(axis=1)])


def half_edges(faces: Array) -> tuple[Indices, Indices]:
    """Return the start and the end of each side of each face, three for a face."""
    return faces.ravel().astype(np.intp), faces[:, [1, 2, 0]].ravel().astype(np.intp)


def edge_keys(starts: Array, ends: Array) -> Indices:
    """Return a number for each edge, which is the same in both directions."""
    return np.asarray(np.minimum(starts, ends).astype(np.int64) << 32 | np.maximum(starts, ends))


def manifold_pairs(faces: Array) -> tuple[Indices, Indices]:
    """Return the two half-edges of each edge that has exactly two faces."""
    keys = edge_keys(*half_edges(faces))
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    firsts = firsts[np.diff(firsts, append=len(keys)) == 2]
    return order[firsts], order[firsts + 1]


def crease_counts(mesh: Mesh) -> NDArray[np.uint8]:
    """Count the sharp edges at each vertex, so that a machined part is not shaded as if round."""
    crosses = np.concatenate([some for _, some in face_crosses(mesh)])
    one, other = manifold_pairs(mesh.faces)
    a, b = crosses[one // 3], crosses[other // 3]
    sharp = one[np.vecdot(a, b) < _CREASE_COSINE * lengths(a) * lengths(b)]
    ends = np.concatenate([end[sharp] for end in half_edges(mesh.faces)])
    return np.bincount(ends, minlength=len(mesh.vertices)).clip(0, 255).astype(np.uint8)
