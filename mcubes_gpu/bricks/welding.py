"""Numbering the vertices of bricks' meshes as those of one mesh.

A vertex on a seam is known by its grid edge, as a 64-bit key. Up to four cells lie around an edge,
and its key is kept until bricks that hold all of them have come. So bricks may have any shapes and
come in any order, and only the open seams take memory.
"""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Box, Error, check_memory
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.geometry.grid import MAX_GRID_SIDE
from mcubes_gpu.geometry.renumbering import Numbering, concatenate
from mcubes_gpu.marching_cubes.indexed import STREAMING_ADVICE, BrickMesh

_KEY_SHAPE = (MAX_GRID_SIDE + 2,) * 3 + (3,)


def join(bricks: Iterator[BrickMesh], whole: Box) -> Mesh:
    """Weld the bricks into one mesh in memory."""
    if (first := next(bricks)).box == whole:
        return first.mesh
    parts, size = [], 0
    for mesh, numbering, _ in weld(itertools.chain([first], bricks), whole):
        parts.append((mesh, numbering))
        size += mesh.vertices.nbytes + mesh.normals.nbytes + mesh.faces.nbytes
        check_memory(size, "The whole mesh, even so far,", STREAMING_ADVICE)
    return concatenate(parts)


def weld(bricks: Iterable[BrickMesh], whole: Box) -> Iterator[tuple[Mesh, Numbering, bool]]:
    """Yield each brick's mesh, its vertices' numbers, and whether the surface is open in it."""
    first = 0
    # The open seams, sorted by key: each vertex's number, and its cells that are still to come.
    keys, numbers, awaited = np.empty((3, 0), np.int64)
    for brick in bricks:
        here, in_all = (_cells_around(brick.edges, box) for box in (brick.box, whole))
        shared = np.flatnonzero(here < in_all)
        mine = np.ravel_multi_index(tuple((brick.edges[shared] + (1, 1, 1, 0)).T), _KEY_SHAPE)
        places = np.searchsorted(keys, mine)
        seen = np.append(keys, -1)[places] == mine
        known = brick.seam[shared[seen]]
        numbering = Numbering(first, len(brick.mesh.vertices), known, numbers[places[seen]])
        awaited[places[seen]] -= here[shared[seen]]

        order = np.flatnonzero(~seen)[np.argsort(mine[~seen])]
        fresh = shared[order]
        their_numbers = first + brick.seam[fresh] - np.searchsorted(known, brick.seam[fresh])
        added = [mine[order], their_numbers, (in_all - here)[fresh]]
        table = np.insert([keys, numbers, awaited], places[order], added, axis=1)
        keys, numbers, awaited = table[:, table[2] > 0]
        first = numbering.stop
        yield brick.mesh, numbering, brick.is_open or bool((in_all < 4).any())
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
        counts = np.where(within & (edges[:, 3] != axis), 2 * counts, counts)
    return counts
