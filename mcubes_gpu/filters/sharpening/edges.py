"""Finding bent edges, whose ends have different normals."""

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.core.arrays import components
from mcubes_gpu.geometry.welded import edge_keys

from .edits import NONE
from .projection import VertexStore
from .vectors import dot, length, unit
from .vertices import SMOOTH, Vertices, sides_of

BENT = np.cos(np.radians(12))  # an edge is examined if its normals differ by more than this
_TIGHT = np.cos(np.radians(40))  # beyond this it is split even on a smooth curve
_SHORT = 0.2  # in cells; a shorter edge is not split on a curve
_NOISY, _NOISY_SHARE = np.cos(np.radians(20)), 0.65  # a cube two cells wide has a share of 0.55
_MAX_TIP = 30  # a noisy patch of no more vertices may be the tip of a corner
_CHUNK = 1 << 15  # faces at a time, so that temporaries stay in the cache


def bent_sides(verts: Vertices | VertexStore, faces: Array) -> Mask:
    """Mask the bent sides of (3, n) faces. Side i runs from corner i to the next."""
    normals, is_bent = verts.normals.astype(np.float32), np.empty(faces.shape, bool)
    normals[0, verts.kinds != SMOOTH] = np.nan
    for start in range(0, faces.shape[1], _CHUNK):
        a, b, c = (normals.take(corner, axis=1) for corner in faces[:, start : start + _CHUNK])
        is_bent[:, start : start + _CHUNK] = dot(a, b) < BENT, dot(b, c) < BENT, dot(c, a) < BENT
    return is_bent


def in_noise(verts: Vertices, faces: Array) -> Mask:
    """Mask the vertices where most edges are bent, so that no feature can be resolved."""
    tails, heads = sides_of(faces)
    degrees, normals = np.bincount(tails, minlength=len(verts)), verts.normals.astype(np.float32)
    shares = dot(normals.take(tails, axis=1), normals.take(heads, axis=1)) < _NOISY
    for _ in range(3):
        shares = (np.bincount(tails, shares, len(verts)) / degrees).take(heads)
    is_noisy = np.bincount(tails, shares, len(verts)) > _NOISY_SHARE * degrees
    if not is_noisy.any():
        return is_noisy
    within = is_noisy[tails] & is_noisy[heads]
    patches = components(len(verts), tails[within], heads[within])
    return np.bincount(patches)[patches] > _MAX_TIP


class BentEdges:
    def __init__(self, verts: Vertices | VertexStore, faces: Array) -> None:
        self._faces = faces
        self._sides = sides = np.flatnonzero(bent_sides(verts, faces))
        keys = edge_keys(faces.take(sides), faces.take(sides + faces.shape[1], mode="wrap"))
        self.keys, self._of_side = np.unique(keys, return_inverse=True)
        self.numbers = np.array([self.keys >> 32, self.keys & 0xFFFFFFFF])
        self.ends = ends = verts.take(self.numbers)
        self.lengths = length(ends.points[:, 0] - ends.points[:, 1])
        turns = dot(ends.normals[:, 0], ends.normals[:, 1])
        self.is_tight = (turns < _TIGHT) & (self.lengths > _SHORT)

    def middles(self, chosen: Indices) -> Vertices:
        ends = self.ends.take(chosen)
        normals, free = unit(ends.normals.sum(axis=1)), ends.free_between()
        return Vertices(ends.points.mean(axis=1), normals, free, np.full(len(chosen), SMOOTH))

    def by_side(self, chosen: Indices, vertices: Indices) -> Array:
        """Return the vertex that splits each face's sides, given those on the `chosen` edges."""
        of_edge, middles = np.full(len(self.keys), NONE), np.full(self._faces.shape, NONE)
        of_edge[chosen] = vertices
        middles.put(self._sides, of_edge[self._of_side])
        return middles
