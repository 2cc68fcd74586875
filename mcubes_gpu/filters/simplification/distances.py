"""The distances from removed vertices to the simplified mesh."""

from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Mask

from .fans import NOWHERE, Corners, Fans


class RemovedVertices(NamedTuple):
    """Each removed vertex tracks a nearby face, and finds another when that face changes."""

    vertices: Array
    faces: Array


class CollapseErrors:
    """Measures `distances`: how far each collapse would leave a removed vertex from the mesh."""

    def __init__(
        self, fans: Fans, removed: RemovedVertices, collapses: Array, corners: Corners
    ) -> None:
        """Each collapse is a (source, target) row. `corners` are the sources' fans."""
        moved_by = np.full(len(fans.faces), NOWHERE, np.int32)
        moved_by[corners.numbers >> 2] = corners.owners
        leaving = corners.only(corners.next == collapses[corners.owners, 1])  # one in each piece
        self._known = len(removed.faces)
        self._vertices = np.append(removed.vertices, collapses[leaving.owners, 0])
        self._faces = np.append(removed.faces, leaving.numbers >> 2)

        movers = moved_by.take(self._faces)
        self._affected = np.flatnonzero(movers != NOWHERE)
        self._movers = movers[self._affected]
        pieces = fans.faces[self._faces[self._affected], 3]
        queries = [self._vertices[self._affected], pieces, collapses.take(self._movers, axis=0)]
        (nearest,) = fans.run("nearest_face", {"queries": np.column_stack(queries)}, nearest="2i4")
        self._found, self.distances = nearest[:, 0], np.zeros(len(collapses), np.float32)
        np.maximum.at(self.distances, self._movers, nearest[:, 1].view(np.float32))

    def after(self, done: Mask, kept_faces: Mask) -> RemovedVertices:
        moved = done[self._movers]
        self._faces[self._affected[moved]] = self._found[moved]
        kept = np.append(np.ones(self._known, bool), moved[self._affected >= self._known])
        face_numbers = np.cumsum(kept_faces) - 1
        return RemovedVertices(self._vertices[kept], face_numbers.take(self._faces[kept]))
