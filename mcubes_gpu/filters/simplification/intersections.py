"""The collapses of a round that would make faces cross."""

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.filters.pieces import Pieces, mask_of
from mcubes_gpu.filters.walls import Joined
from mcubes_gpu.gl import Device
from mcubes_gpu.proximity.crossings import CrossingTest

from .fans import NOWHERE, Corners


class Intersections:
    """Keeps each mesh from crossing itself, or any other mesh that it did not cross at first."""

    def __init__(self, device: Device, joined: Joined, pieces: Pieces, faces: Array) -> None:
        self._test = CrossingTest(device, joined.mesh.vertices, joined.on_wall)
        self._mesh_of_piece = joined.parts[pieces.members]
        self._mesh_count, self._overlapping = len(joined.spans), np.empty(0, np.intp)
        if self._mesh_count > 1:
            ones, others = self._mesh_of_piece[faces[self._pairs(faces, faces[:, 3] >= 0).T, 3]]
            ones, others = ones[ones != others], others[ones != others]
            self._overlapping = np.unique([self._key(ones, others), self._key(others, ones)])

    def offenders(
        self, faces: Array, corners: Corners, targets: Array, done: Mask, untested: Mask
    ) -> Indices:
        """Return the (n, 2) pairs of collapses whose faces cross once those that are `done` are.

        A face that no collapse moves counts as NOWHERE's. Only `untested` collapses are tested.
        """
        moved = corners.only(done[corners.owners])
        faces, kept = collapsed(faces, moved, targets)
        movers = np.full(len(kept), NOWHERE)
        movers[moved.numbers >> 2] = moved.owners
        changed = mask_of(corners.numbers[untested[corners.owners]] >> 2, len(kept))
        pairs: Indices = movers[kept][self._pairs(faces, changed[kept])]
        return pairs.compress((pairs != NOWHERE).any(axis=1), axis=0)

    def _pairs(self, faces: Array, changed: Mask) -> Indices:
        meshes = self._mesh_of_piece.take(faces[:, 3])
        pairs = self._test.pairs(faces[:, :3], changed, meshes)
        return pairs[~np.isin(self._key(*meshes[pairs.T]), self._overlapping)]

    def _key(self, ones: Array, others: Array) -> Array:
        return np.asarray(ones * self._mesh_count + others)


def collapsed(faces: Array, moved: Corners, targets: Array) -> tuple[Array, Mask]:
    """Move these corners to their collapses' targets. Return the faces left, and a mask of them."""
    faces, to = faces.copy(), targets[moved.owners]
    faces.reshape(-1)[moved.numbers] = to
    kept = ~mask_of(moved.numbers[(moved.next == to) | (moved.previous == to)] >> 2, len(faces))
    return faces.compress(kept, axis=0), kept
