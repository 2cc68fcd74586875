"""Undoing the changes that flip a face, throw a vertex too far, or make faces cross."""

import numpy as np
from scipy.spatial import KDTree

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.filters.pieces import mask_of

from .chips import chips
from .edits import NONE, FaceEdits
from .tangles import Tangles
from .vertices import Vertices, touching

_MAX_DISTANCE = 1.98  # in cells, from a vertex to the nearest of the unsharpened mesh
_MIN_SEPARATION = 1e-3  # a file reader might weld vertices that are closer
_MIN_ASPECT = 1e-3


class Revision:
    """Edits, and the moves of vertices from `originals`, less those that have been undone.

    Undoing an old vertex returns it to its original position. Undoing a new one drops it.
    """

    def __init__(self, edits: FaceEdits, verts: Vertices, originals: Array) -> None:
        self._edits, self._verts, self._originals = edits, verts, originals
        self._is_new = np.arange(len(verts)) >= originals.shape[1]
        self._is_changed = verts.differs_from(originals)
        self._is_dropped = np.zeros(len(verts), bool)

    def faces(self) -> Array:
        return self._edits.result(self._is_dropped)

    def undo_strays(self, lost: Indices, tree: KDTree) -> None:
        """Undo the vertices that are `lost`, coincide, or lie far from those in `tree`."""
        verts, part = self._verts, self._edits.touching(self._is_changed)
        is_used = mask_of(part.result(self._is_dropped), len(verts))  # a corner's fan hides some
        self._is_dropped |= self._is_new & ~is_used
        numbers = np.flatnonzero(self._is_changed & is_used)
        points, failed = verts.points[:, numbers].T, mask_of(lost, len(verts))
        failed[numbers] |= tree.query(points)[0] > _MAX_DISTANCE
        failed[numbers[KDTree(points).query_pairs(_MIN_SEPARATION, output_type="ndarray")]] = True
        self._undo(failed, part)

    def undo_crossings(self, tangles: Tangles, suspects: Mask, plain: Array) -> None:
        """Undo vertices until no face at the `suspects` crosses, unless it did in the plain mesh.

        Chips are removed first. If undoing this revision is not enough, a vertex goes back to its
        `plain` position, where marching cubes had the surface.
        """
        verts, faces = self._verts, self.faces()
        pairs = tangles.pairs(verts, faces, suspects)
        if not pairs.size:
            return
        is_chip = chips(verts, tangles.field, faces, pairs)
        self._edits = self._edits.without(is_chip)
        pairs = pairs[:, ~np.append(is_chip, False)[pairs].any(axis=0)]
        while True:
            culprits = self._culprits(pairs)
            failed = mask_of(culprits[culprits != NONE], len(verts))
            earlier = pairs[(pairs != NONE) & (culprits == NONE)]
            reverted = mask_of(earlier, len(verts)) & verts.differs_from(plain)
            if not (failed | reverted).any():
                return
            verts.points[:, reverted] = plain[:, np.flatnonzero(reverted)]
            affected = self._undo(failed, self._edits.touching(failed | reverted))
            pairs = tangles.pairs(verts, self.faces(), affected)

    def _culprits(self, pairs: Array) -> Array:
        """Choose a changed vertex of each pair, or NONE if it has none.

        To keep the creases, a moved vertex goes before a new one. Then the most involved goes.
        """
        is_changed = np.append(self._is_changed, False)[pairs]
        counts = np.bincount(pairs[is_changed], minlength=len(self._verts))
        order = np.lexsort([counts, ~self._is_new])
        ranks = np.where(is_changed, np.argsort(order)[pairs], NONE)
        return np.asarray(np.append(order, NONE)[ranks.max(axis=0)])

    def _undo(self, failed: Mask, part: FaceEdits) -> Mask:
        """Undo these vertices, then any that this leaves with a flipped or flat face in `part`.

        Return the vertices of all the faces that may have changed.
        """
        verts, affected = self._verts, np.zeros(len(failed), bool)
        while True:
            self._is_dropped |= failed & self._is_new
            self._is_changed &= ~failed
            verts.points[:, failed & ~self._is_new] = self._originals[:, failed[~self._is_new]]
            faces = part.result(self._is_dropped)
            affected[faces] = True
            bad = verts.slivers(touching(faces, self._is_changed), _MIN_ASPECT)
            if not (failed := mask_of(bad, len(verts)) & self._is_changed).any():
                return affected
            part = self._edits.touching(failed)
