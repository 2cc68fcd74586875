"""Splitting each edge that crosses a crease or a tight curve.

This follows Attene et al., "Edge-Sharpener" (2003), but the planes come from the field.
"""

from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Indices

from .edges import BentEdges
from .edits import FaceEdits
from .features import Features, features
from .field import FieldProbe
from .vectors import dot, length, unit
from .vertices import CREASE, Vertices

_ON_THE_ARC = np.cos(np.radians(20))  # the most that a new normal may differ from its ends' mean


class Creases(NamedTuple):
    vertices: Indices = np.empty(0, np.intp)
    normals: Array = np.empty((3, 2, 0))  # the normal on each side


class Splitter:
    """Adds vertices on bent edges. It caches each edge's feature until an end moves."""

    def __init__(self, verts: Vertices, field: FieldProbe) -> None:
        self._verts, self._field = verts, field
        self._keys, self._points = np.empty(0, np.int64), verts.points.copy()
        self._found = Features(np.empty((3, 0)), np.empty((3, 2, 0)), np.empty(0, bool))

    def split_curves(self, faces: Array) -> FaceEdits:
        """Split each edge across a tight curve, at a vertex on the surface halfway round."""
        edges, edits = BentEdges(self._verts, faces), FaceEdits.of(faces)
        found = self._features(edges)
        chosen = np.flatnonzero(edges.is_tight & ~found.is_sharp)
        new = edges.middles(chosen)
        towards, halfway = found.points[:, chosen] - new.points, new.normals
        starts = new.points + np.where(length(towards) < 1.5, towards, 0)
        new.points, new.normals, is_found = self._field.projected(starts, halfway, new.free)
        halves = length(new.points[:, None] - edges.ends.points[..., chosen])
        is_found &= (halves < edges.lengths[chosen]).all(axis=0)
        kept = np.flatnonzero(is_found & (dot(new.normals, halfway) > _ON_THE_ARC))
        edits.middles = edges.by_side(chosen[kept], self._verts.add(new.take(kept)))
        return edits

    def split_creases(self, edits: FaceEdits) -> Creases:
        edges = BentEdges(self._verts, edits.faces)
        found = self._features(edges)
        chosen = np.flatnonzero(found.is_sharp)
        new, normals = edges.middles(chosen), found.normals[..., chosen]
        new.points, new.normals = found.points[:, chosen], unit(normals.sum(axis=1))
        new.kinds[:] = CREASE
        creases = Creases(self._verts.add(new), normals)
        edits.middles = edges.by_side(chosen, creases.vertices)
        return creases

    def _features(self, edges: BentEdges) -> Features:
        places = np.searchsorted(self._keys, edges.keys)
        has_moved = self._verts.differs_from(self._points)[edges.numbers].any(axis=0)
        fresh = np.flatnonzero(has_moved | (np.append(self._keys, -1)[places] != edges.keys))
        places[fresh] = len(self._keys) + np.arange(len(fresh))
        pairs = zip(self._found, features(self._field, edges.ends.take(fresh)), strict=True)
        self._found = Features(*(np.concatenate(pair, -1).take(places, -1) for pair in pairs))
        self._keys, self._points = edges.keys, self._verts.points.copy()
        return self._found
