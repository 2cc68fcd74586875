"""How far the vertices that have gone are from what is left."""

from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.filters.simplification.fans import NOWHERE, Corners, gather
from mcubes_gpu.gl import Device, Inputs


class Witnesses(NamedTuple):
    """Each vertex that has gone keeps a face that it is near. If that moves, it finds another."""

    vertices: Array
    faces: Array


class Hearing:
    """What some collapses would do to the witnesses. `distances` has the greatest for each."""

    def __init__(
        self,
        device: Device,
        inputs: Inputs,
        witnesses: Witnesses,
        faces: Array,
        collapses: Array,
        corners: Corners,
    ) -> None:
        """A collapse is a source and a target. `corners` are those of the sources."""
        moved_by = np.full(len(faces), NOWHERE, np.int32)
        moved_by[corners.numbers >> 2] = corners.owners
        leaving = corners.only(corners.next == collapses[corners.owners, 1])  # one in each piece
        self._known = len(witnesses.faces)
        self._vertices = np.append(witnesses.vertices, collapses[leaving.owners, 0])
        self._faces = np.append(witnesses.faces, leaving.numbers >> 2)

        movers = moved_by.take(self._faces)
        self._asked: Indices = np.flatnonzero(movers != NOWHERE)
        self._movers = movers[self._asked]
        pieces = faces[self._faces[self._asked], 3]
        seekers = [self._vertices[self._asked], pieces, collapses.take(self._movers, axis=0)]
        rows = {"seekers": np.column_stack(seekers)}
        (nearest,) = gather(device, "nearest_face", inputs, rows, nearest="2i4")
        self._found, self.distances = nearest[:, 0], np.zeros(len(collapses), np.float32)
        np.maximum.at(self.distances, self._movers, nearest[:, 1].view(np.float32))

    def outcome(self, done: Mask, kept_faces: Mask) -> Witnesses:
        moved = done[self._movers]
        self._faces[self._asked[moved]] = self._found[moved]
        kept = np.append(np.ones(self._known, bool), moved[self._asked >= self._known])
        return Witnesses(self._vertices[kept], (np.cumsum(kept_faces) - 1).take(self._faces[kept]))
