"""The edges across which the normal turns."""

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.core.arrays import components
from mcubes_gpu.filters.sharpening.draft import SMOOTH, Draft
from mcubes_gpu.filters.sharpening.projection import Vertices
from mcubes_gpu.filters.sharpening.revision import NONE
from mcubes_gpu.filters.sharpening.vectors import dot, length, unit

BENT = np.cos(np.radians(12))  # between the normals at an edge's ends, for it to be looked at
_TIGHT = np.cos(np.radians(40))  # and for it to be split even on a smooth curve
_SHORT = 0.2  # unless it is shorter than this
_RESTLESS, _MOST = np.cos(np.radians(20)), 0.65  # a cube two cells wide has 0.55
_SPECK = 30  # vertices. A patch with no more may be the tip of a corner.
_CHUNK = 1 << 15  # faces at a time, so that temporaries stay in the cache


def sides_of(faces: Array) -> Array:
    """The tail and the head of each side of (3, n) faces."""
    return np.array([faces.ravel(), np.roll(faces, -1, axis=0).ravel()])


def bent_sides(draft: Draft | Vertices, faces: Array) -> Mask:
    """For each side of the (3, n) faces, from that corner to the next."""
    normals, is_bent = draft.normals.astype(np.float32), np.empty(faces.shape, bool)
    normals[0, draft.kinds != SMOOTH] = np.nan
    for start in range(0, faces.shape[1], _CHUNK):
        a, b, c = (normals.take(corner, axis=1) for corner in faces[:, start : start + _CHUNK])
        is_bent[:, start : start + _CHUNK] = dot(a, b) < BENT, dot(b, c) < BENT, dot(c, a) < BENT
    return is_bent


def in_noise(draft: Draft, faces: Array) -> Mask:
    """The vertices around which the normal turns along most edges: no feature is resolved there."""
    tails, heads = sides_of(faces)
    degrees, normals = np.bincount(tails, minlength=len(draft)), draft.normals.astype(np.float32)
    shares = dot(normals.take(tails, axis=1), normals.take(heads, axis=1)) < _RESTLESS
    for _ in range(3):
        shares = (np.bincount(tails, shares, len(draft)) / degrees).take(heads)
    is_restless = np.bincount(tails, shares, len(draft)) > _MOST * degrees
    if not is_restless.any():
        return is_restless
    within = is_restless[tails] & is_restless[heads]
    patches = components(len(draft), tails[within], heads[within])
    return np.asarray(np.bincount(patches)[patches] > _SPECK)


def edge_keys(tails: Array, heads: Array) -> Array:
    return np.asarray(np.minimum(tails, heads).astype(np.int64) << 32 | np.maximum(tails, heads))


class BentEdges:
    def __init__(self, draft: Draft | Vertices, faces: Array) -> None:
        self._faces = faces
        self._sides = sides = np.flatnonzero(bent_sides(draft, faces))
        keys = edge_keys(faces.take(sides), faces.take(sides + faces.shape[1], mode="wrap"))
        self.keys, self._of_side = np.unique(keys, return_inverse=True)
        self.numbers = np.array([self.keys >> 32, self.keys & 0xFFFFFFFF])
        self.ends = ends = draft.take(self.numbers)
        self.lengths = length(ends.points[:, 0] - ends.points[:, 1])
        turns = dot(ends.normals[:, 0], ends.normals[:, 1])
        self.is_tight = (turns < _TIGHT) & (self.lengths > _SHORT)

    def middles(self, chosen: Indices) -> Draft:
        ends = self.ends.take(chosen)
        normals, free = unit(ends.normals.sum(axis=1)), ends.free_between()
        return Draft(ends.points.mean(axis=1), normals, free, np.full(len(chosen), SMOOTH))

    def by_side(self, chosen: Indices, vertices: Indices) -> Array:
        """For each side of each face, which of these vertices on those edges splits it."""
        of_edge, middles = np.full(len(self.keys), NONE), np.full(self._faces.shape, NONE)
        of_edge[chosen] = vertices
        middles.put(self._sides, of_edge[self._of_side])
        return middles
