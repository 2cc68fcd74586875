"""Numbering the vertices of pieces as those of one mesh.

A vertex on a brick's face is known by its grid edge, as a 64-bit key. Up to four cells lie around
an edge, and its key is kept until pieces that hold all of them have come. So pieces may have any
shapes and come in any order, and only the open seams take memory.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core.box import Box
from mcubes_gpu.core.errors import Error, InputError
from mcubes_gpu.core.grid import MAX_GRID_SIDE
from mcubes_gpu.marching_cubes.indexed import BrickMesh

MAX_MESH_VERTICES = 2**31 - 1
_KEY_SHAPE = (MAX_GRID_SIDE + 2,) * 3 + (3,)
_FACES = 1 << 14  # at a time, so that temporaries stay in the cache


@dataclass(frozen=True)
class Welded:
    piece: BrickMesh
    first: int  # the number of its first new vertex
    known: NDArray[np.intp]  # its vertices that earlier pieces had, in order
    their_numbers: NDArray[np.int64]
    is_open: bool  # at the border of the whole

    @property
    def count(self) -> int:
        """Of new vertices."""
        return len(self.piece.mesh.vertices) - len(self.known)

    def new(self, rows: NDArray[Any], out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Of rows that stand for the piece's vertices, the new ones'."""
        return rows.take(np.flatnonzero(self._is_new()), axis=0, out=out, mode="clip")

    def numbers(self) -> NDArray[np.int32]:
        """Of each of the piece's vertices, in the whole mesh."""
        if self.first + self.count > MAX_MESH_VERTICES:
            raise InputError(
                f"The mesh has over {MAX_MESH_VERTICES:,} vertices, more than its indices can number. "
                f"STL has none."
            )
        numbers = np.cumsum(self._is_new(), dtype=np.int32) + (self.first - 1)
        numbers[self.known] = self.their_numbers
        return numbers

    def faces(self, out: NDArray[np.int32] | None = None) -> NDArray[np.int32]:
        numbers, faces = self.numbers(), self.piece.mesh.faces
        out = np.empty_like(faces) if out is None else out
        for at in range(0, len(faces), _FACES):
            numbers.take(faces[at : at + _FACES], out=out[at : at + _FACES], mode="clip")
        return out

    def _is_new(self) -> NDArray[np.bool_]:
        is_new = np.ones(len(self.piece.mesh.vertices), bool)
        is_new[self.known] = False
        return is_new


def weld(pieces: Iterable[BrickMesh], whole: Box) -> Iterator[Welded]:
    first = 0
    # The open seams, sorted by key: each vertex's number, and its cells that are still to come.
    keys, numbers, awaited = np.empty((3, 0), np.int64)
    for piece in pieces:
        here, in_all = (_cells_around(piece.edges, box) for box in (piece.box, whole))
        shared = np.flatnonzero(here < in_all)
        mine = np.ravel_multi_index(tuple((piece.edges[shared] + (1, 1, 1, 0)).T), _KEY_SHAPE)
        places = np.searchsorted(keys, mine)
        seen = np.append(keys, -1)[places] == mine
        known = piece.rim[shared[seen]]
        welded = Welded(piece, first, known, numbers[places[seen]], bool((in_all < 4).any()))
        awaited[places[seen]] -= here[shared[seen]]

        order = np.flatnonzero(~seen)[np.argsort(mine[~seen])]
        fresh = shared[order]
        their_numbers = first + piece.rim[fresh] - np.searchsorted(known, piece.rim[fresh])
        added = [mine[order], their_numbers, (in_all - here)[fresh]]
        table = np.insert([keys, numbers, awaited], places[order], added, axis=1)
        keys, numbers, awaited = table[:, table[2] > 0]
        first += welded.count
        yield welded
    if len(keys):
        *start, _ = (int(index) - 1 for index in np.unravel_index(keys[0], _KEY_SHAPE))
        raise Error(
            f"Two bricks disagree about the samples at {tuple(start)}, which would leave a crack. "
            f"Did the source change while it was being read?"
        )


def _cells_around(edges: NDArray[np.int64], box: Box) -> NDArray[np.int64]:
    counts = np.ones(len(edges), np.int64)
    for axis, extent in enumerate(box):
        within = (edges[:, axis] != extent[0]) & (edges[:, axis] != extent[-1])
        counts <<= within & (edges[:, 3] != axis)
    return counts
