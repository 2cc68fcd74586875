"""Finding the rebuilt faces that cross one another, or the rest of the mesh."""

import math

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.core.arrays import runs
from mcubes_gpu.filters.pieces import mask_of, renumbered
from mcubes_gpu.gl import Device
from mcubes_gpu.proximity.crossings import CrossingTest

from .edits import NONE
from .projection import VertexStore
from .vertices import Vertices

_BLOCK = 6  # in cells; only faces in the same blocks as a suspect are handed to the test
_TABLE = (64, 64, 64)  # blocks that lie this far apart share an entry, which only costs time
_MARGIN = 1.01  # in cells, so that any vertex of a face within one cell can stand for that face


class Tangles:
    """Tests the part of a mesh that has these vertex `numbers`. `others` are the rest's faces.

    Each of those must lie within one cell, so the long faces of caps belong in the part.
    """

    def __init__(self, device: Device, store: VertexStore, numbers: Indices, others: Array) -> None:
        self._device, self._store, self._numbers, self._others = device, store, numbers, others
        self.field = store.field
        blocks = (self.field.in_cells(store.positions) / _BLOCK).astype(np.intp)
        self._blocks = np.ravel_multi_index(tuple(blocks), _TABLE, "wrap").take(others[:, 0])

    def pairs(self, verts: Vertices, faces: Array, suspects: Mask) -> Array:
        """Return the (6, n) vertices of the pairs of faces that cross, with NONE outside the part.

        One face of each pair touches the `suspects`.
        """
        is_suspect = np.asarray(suspects.take(faces).any(axis=0))
        if not is_suspect.any():
            return np.empty((6, 0), np.intp)
        owners, blocks = _blocks_around(verts.points, faces)
        is_busy = mask_of(blocks[is_suspect[owners]], math.prod(_TABLE))
        is_near = mask_of(owners[is_busy[blocks]], faces.shape[1])
        others = self._others.compress(is_busy.take(self._blocks), axis=0)

        positions, places = self._whole(verts)
        rows = np.vstack([faces.compress(is_near, axis=1).T, places[others]])
        is_used, compact = renumbered(len(positions), rows)
        test = CrossingTest(self._device, positions.compress(is_used, axis=0))
        ends = rows[test.pairs(compact, np.pad(is_suspect[is_near], (0, len(others))))]
        return np.where(ends < len(verts), ends, NONE).reshape(-1, 6).T

    def _whole(self, verts: Vertices) -> tuple[Array, Indices]:
        """Return the part's positions and then the mesh's, and where each of the mesh's now is."""
        old = self._store.positions
        own = self.field.in_world(verts.points).T.astype(old.dtype)  # rounding can cross too
        places = len(own) + np.arange(len(old))
        places[self._numbers] = np.arange(len(self._numbers))
        return np.vstack([own, old]), places


def _blocks_around(points: Array, faces: Array) -> tuple[Indices, Indices]:
    """Pair each face with the table's entry for each block that comes within a margin of it."""
    corners = (points / _BLOCK).astype(np.float32).take(faces, axis=1)
    low = (corners.min(axis=1) - _MARGIN / _BLOCK).astype(np.intp)
    sizes = (corners.max(axis=1) + _MARGIN / _BLOCK).astype(np.intp) - low + 1
    owners, offsets = runs(sizes.prod(axis=0))
    blocks = low.take(owners, axis=1)
    for along, size in zip(blocks, sizes, strict=True):
        offsets, steps = np.divmod(offsets, size.take(owners))
        along += steps
    return owners, np.ravel_multi_index(tuple(blocks), _TABLE, "wrap")
