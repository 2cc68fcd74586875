"""Changes to a mesh's faces that can be taken back, one new vertex at a time."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.filters.pieces import renumbered
from mcubes_gpu.filters.sharpening.draft import Draft, touching

NONE = -1  # in place of a vertex's number
_MAX_THROW = 1.98  # of any vertex, from the nearest of the plain mesh's
_APART = 1e-3  # or a reader might weld two vertices
_SOUND = 1e-3  # a face's plumpness


@dataclass
class Revision:
    """A column for each face that there could be."""

    faces: Array
    middles: Array  # for each side, the vertex that splits it
    owners: Array  # the corner whose fan it is in, or whose fan takes its place

    @classmethod
    def of(cls, faces: Array) -> "Revision":
        return cls(faces, np.full(faces.shape, NONE), np.full(faces.shape[1], NONE))

    def result(self, gone: Mask) -> Array:
        """The faces, without the new vertices that are `gone`.

        Each is cut from a split side to the corner opposite, until it has none. That always joins
        the new vertices of two sides.
        """
        is_gone = np.append(gone, True)  # as NONE is
        chosen = is_gone[self.owners] != (self.faces[2] == self.owners)
        faces, middles = self.faces.compress(chosen, axis=1), self.middles.compress(chosen, axis=1)
        middles[is_gone[middles]] = NONE
        for side in range(3):
            cut = np.flatnonzero(middles[side] != NONE)
            halves, their_middles = faces[:, cut], middles[:, cut]
            faces[side - 2, cut] = halves[side] = middles[side, cut]
            middles[side - 2, cut] = their_middles[side - 1] = NONE
            faces, middles = np.hstack([faces, halves]), np.hstack([middles, their_middles])
        return faces

    def sound_result(self, draft: Draft, homes: Array, plain: KDTree, lost: Indices) -> Array:
        """With no folded or flat face that was not there before.

        A vertex fails if it is in one, or is `lost`, on top of another, or far from the `plain`
        mesh's. The first vertices then go back to their `homes`. The others are new, and go.
        """
        is_new, is_changed = np.arange(len(draft)) >= homes.shape[1], draft.differs_from(homes)
        part, (failed, gone) = self._touching(is_changed), np.zeros((2, len(draft)), bool)
        is_used = renumbered(len(draft), part.result(gone).T)[0]  # not so under a corner's fan
        gone |= is_new & ~is_used
        numbers = np.flatnonzero(is_changed & is_used)
        points = draft.points[:, numbers].T
        failed[numbers] = plain.query(points)[0] > _MAX_THROW
        failed[numbers[KDTree(points).query_pairs(_APART, output_type="ndarray")]] = True
        failed[lost] = True
        while True:
            gone |= failed & is_new
            is_changed &= ~failed
            draft.points[:, failed & ~is_new] = homes[:, failed[~is_new]]
            faces = touching(part.result(gone), is_changed)
            failed = np.zeros(len(draft), bool)
            failed[faces.compress(draft.plumpness(faces) < _SOUND, axis=1)] = True
            if not (failed := failed & is_changed).any():
                return self.result(gone)
            part = self._touching(failed)

    def _touching(self, vertices: Mask) -> "Revision":
        is_chosen = np.append(vertices, False)
        rows = (*self.faces, *self.middles, self.owners)
        chosen = np.flatnonzero(np.any([is_chosen.take(row) for row in rows], axis=0))
        return Revision(*(columns.take(chosen, axis=-1) for columns in vars(self).values()))
