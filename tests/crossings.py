"""An exact test for faces that cross, which shares no method with the product's.

One face is clipped by the other's half-spaces, in rational numbers. The faces cross if more is left
than the vertices or the edge that they share. Floats only discard pairs that are clearly apart.
"""

from fractions import Fraction

import numpy as np
from scipy.spatial import KDTree

FLAT = 0.99999  # the cosine between faces that count as folded flat


def crossing_pairs(mesh):
    """The set of pairs of faces that cross, with the lower number first."""
    points, faces = mesh.vertices.astype(np.float64), np.asarray(mesh.faces)
    pairs = _with_overlapping_boxes(points[faces])
    unsure = [some[~_clearly_apart(points, *faces[some.T])] for some in _chunks(pairs)]
    return {(i, j) for i, j in np.concatenate(unsure).tolist() if _cross(points, *faces[[i, j]])}


def flat_folds(mesh):
    """The set of edges whose two faces lie back to back."""
    points, faces = mesh.vertices.astype(np.float64), np.asarray(mesh.faces)
    normals = _unit(np.cross(*(points[faces[:, 1:].T] - points[faces[:, 0]])))
    edges = np.sort(np.stack([faces, np.roll(faces, 1, axis=1)], axis=2).reshape(-1, 2))
    order = np.lexsort(edges.T)
    same = np.flatnonzero((np.diff(edges[order], axis=0) == 0).all(axis=1))
    cosines = np.vecdot(normals[order[same] // 3], normals[order[same + 1] // 3])
    return set(map(tuple, edges[order[same]][cosines < -FLAT].tolist()))


def assert_untangled(mesh):
    assert not crossing_pairs(mesh)
    assert not flat_folds(mesh)


def _chunks(rows):
    return np.array_split(rows, len(rows) // 20_000 + 1)


def _unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def _with_overlapping_boxes(corners):
    low, high = corners.min(axis=1), corners.max(axis=1)
    centres, sizes = (low + high) / 2, (high - low).max(axis=1)
    octaves = np.frexp(np.maximum(sizes, np.median(sizes)))[1]
    groups = [np.flatnonzero(octaves == octave) for octave in np.unique(octaves)]
    trees, found = [KDTree(centres[group]) for group in groups], []
    for a, b in zip(*np.triu_indices(len(groups)), strict=True):
        reach = 0.501 * (sizes[groups[a]].max() + sizes[groups[b]].max())
        near = trees[a].sparse_distance_matrix(trees[b], reach, np.inf, "ndarray")
        i, j = groups[a][near["i"]], groups[b][near["j"]]
        kept = ((low[i] <= high[j]) & (low[j] <= high[i])).all(axis=1) & ((a != b) | (i < j))
        found.append(np.sort(np.column_stack([i[kept], j[kept]])))
    return np.concatenate(found)


def _clearly_apart(points, ones, others):
    apart = np.zeros(len(ones), bool)
    for clipped, clipping in ((ones, others), (others, ones)):
        left = np.flatnonzero(~apart)
        apart[left] = _outside_a_half_space(points, clipped[left], clipping[left])
    return apart


def _outside_a_half_space(points, clipped, clipping):
    """Say whether the corners that are not shared lie beyond a plane that bounds the other face."""
    shared = (clipped[:, :, None] == clipping[:, None]).any(axis=2)
    origin = points[clipping[:, :1]]
    own, other = points[clipped] - origin, points[clipping] - origin
    size = np.maximum(abs(own), abs(other)).max(axis=(1, 2))[:, None]
    normal = _unit(np.cross(other[:, 1], other[:, 2]))
    planes = [(normal, other[:, 0]), (-normal, other[:, 0])]
    planes += [
        (_unit(np.cross(other[:, k] - other[:, k - 1], normal)), other[:, k]) for k in range(3)
    ]
    apart = np.zeros(len(own), bool)
    for outward, through in planes:
        heights = np.vecdot(own - through[:, None], outward[:, None])
        apart |= ((heights > 1e-7 * size) | shared & (heights > -1e-12 * size)).all(axis=1)
    return apart & ~shared.all(axis=1)


def _cross(points, one, other):
    polygon, triangle = (np.vectorize(Fraction, "O")(points[face]) for face in (one, other))
    shared = polygon[np.isin(one, other)]
    normal = np.cross(triangle[1] - triangle[0], triangle[2] - triangle[0])
    if len(shared) == 3 or not normal.any():
        return True
    planes = [(normal, triangle[0]), (-normal, triangle[0])]
    planes += [(np.cross(triangle[k] - triangle[k - 1], normal), triangle[k]) for k in range(3)]
    for outward, through in planes:
        polygon = list(_clipped(polygon, [(point - through) @ outward for point in polygon]))
    if len(shared) == 2:
        return any(np.cross(point - shared[0], shared[1] - shared[0]).any() for point in polygon)
    return any(not len(shared) or (point != shared[0]).any() for point in polygon)


def _clipped(polygon, heights):
    for k, (point, height) in enumerate(zip(polygon, heights, strict=True)):
        if height * heights[k - 1] < 0:
            yield point + (polygon[k - 1] - point) * (height / (height - heights[k - 1]))
        if height <= 0:
            yield point
