"""Edits to a mesh's faces that can be undone, one new vertex at a time."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.filters.pieces import mask_of

from .vertices import Vertices, touching

NONE = -1
_MAX_DISTANCE = 1.98  # in cells, from a vertex to the nearest of the unsharpened mesh
_MIN_SEPARATION = 1e-3  # a file reader might weld vertices that are closer
_MIN_ASPECT = 1e-3


@dataclass
class FaceEdits:
    """The old faces and the corners' fans, one face to a column, with their pending splits."""

    faces: Array
    middles: Array  # the vertex that splits each side
    owners: Array  # the corner whose fan holds the face or replaces it

    @classmethod
    def of(cls, faces: Array) -> "FaceEdits":
        return cls(faces, np.full(faces.shape, NONE), np.full(faces.shape[1], NONE))

    def result(self, undone: Mask) -> Array:
        is_undone = np.append(undone, True)  # NONE indexes the last entry
        chosen = is_undone[self.owners] != (self.faces[2] == self.owners)
        faces, middles = self.faces.compress(chosen, axis=1), self.middles.compress(chosen, axis=1)
        middles[is_undone[middles]] = NONE
        # Cutting from each split side to the opposite corner always joins two sides' new vertices.
        for side in range(3):
            cut = np.flatnonzero(middles[side] != NONE)
            halves, their_middles = faces[:, cut], middles[:, cut]
            faces[side - 2, cut] = halves[side] = middles[side, cut]
            middles[side - 2, cut] = their_middles[side - 1] = NONE
            faces, middles = np.hstack([faces, halves]), np.hstack([middles, their_middles])
        return faces

    def valid_result(self, verts: Vertices, originals: Array, tree: KDTree, lost: Indices) -> Array:
        """Return the edited faces, undoing each change that flips or flattens one.

        A vertex also fails if it is `lost`, coincides with another, or is far from the unsharpened
        mesh in `tree`. An old vertex then returns to `originals`, and a new one is dropped.
        """
        is_new = np.arange(len(verts)) >= originals.shape[1]
        is_changed = verts.differs_from(originals)
        part, (failed, undone) = self._touching(is_changed), np.zeros((2, len(verts)), bool)
        is_used = mask_of(part.result(undone), len(verts))  # a corner's fan hides some
        undone |= is_new & ~is_used
        numbers = np.flatnonzero(is_changed & is_used)
        points = verts.points[:, numbers].T
        failed[numbers] = tree.query(points)[0] > _MAX_DISTANCE
        failed[numbers[KDTree(points).query_pairs(_MIN_SEPARATION, output_type="ndarray")]] = True
        failed[lost] = True
        while True:
            undone |= failed & is_new
            is_changed &= ~failed
            verts.points[:, failed & ~is_new] = originals[:, failed[~is_new]]
            bad = verts.slivers(touching(part.result(undone), is_changed), _MIN_ASPECT)
            if not (failed := mask_of(bad, len(verts)) & is_changed).any():
                return self.result(undone)
            part = self._touching(failed)

    def _touching(self, vertices: Mask) -> "FaceEdits":
        is_chosen = np.append(vertices, False)
        rows = (*self.faces, *self.middles, self.owners)
        chosen = np.flatnonzero(np.any([is_chosen.take(row) for row in rows], axis=0))
        arrays = self.faces, self.middles, self.owners
        return FaceEdits(*(array.take(chosen, axis=-1) for array in arrays))
