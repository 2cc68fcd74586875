"""Edits to a mesh's faces that can be undone, one new vertex at a time."""

from dataclasses import dataclass

import numpy as np

from mcubes_gpu.core import Array, Mask

from .vertices import sides_of

NONE = -1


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

    def extended(self, points: Array, count: int) -> Array:
        """Extend `points` to `count` vertices, with each new one halfway along its side."""
        points = np.pad(points, ((0, 0), (0, count - points.shape[1])))
        is_split = self.middles != NONE
        tails, heads = sides_of(self.faces)[:, is_split.ravel()]
        points[:, self.middles[is_split]] = (points[:, tails] + points[:, heads]) / 2
        return points

    def touching(self, vertices: Mask) -> "FaceEdits":
        return self._take(self._touches(vertices))

    def without(self, vertices: Mask) -> "FaceEdits":
        return self._take(~self._touches(vertices))

    def _touches(self, vertices: Mask) -> Mask:
        is_chosen = np.append(vertices, False)
        rows = (*self.faces, *self.middles, self.owners)
        return np.asarray(np.any([is_chosen.take(row) for row in rows], axis=0))

    def _take(self, chosen: Mask) -> "FaceEdits":
        arrays, numbers = (self.faces, self.middles, self.owners), np.flatnonzero(chosen)
        return FaceEdits(*(array.take(numbers, axis=-1) for array in arrays))
