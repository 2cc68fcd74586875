"""The triangles of ambiguous cells, for each way that the trilinear interpolant can decide them.

The faces' answers give the loops, as in table.py. Each loop is a disc, unless the interpolant joins
two groups of corners through the cell: then the two loops that part them are a tunnel's ends.

No edge is made within a face, where the cell beyond might make it too. So a long loop is a fan
around an inner vertex, and a tunnel has a ring of six, as in Grosso, "Construction of topologically
correct and manifold isosurfaces" (2016). shaders/marching_cubes/trilinear reads the table.
"""

import cmath
import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.marching_cubes.table import (
    Edge,
    Loop,
    cube_faces,
    edge_code,
    loops,
    midpoint,
    triangulate,
)

_INNER = 24  # plus an inner vertex's rank, in place of an edge's code
_RING = (1, 3, 2, 6, 4, 5)  # the corners around the diagonal from 0 to 7, a sixth of a turn apart
_TUNNELS = list(itertools.product(range(4), range(2)))  # the corner it leads from, and its side

Row = tuple[int, int, int]


class _Pattern(NamedTuple):
    triangles: tuple[Row, ...] = ()
    vertices: tuple[Row, ...] = ()  # a bit for each edge of the loop, or else the ring's corner


def patterns() -> NDArray[np.uint32]:
    """By case, joined faces and tunnel: the first row, and how many triangles and vertices."""
    return _table()[0]


def pattern_rows() -> NDArray[np.uint32]:
    return _table()[1]


@functools.cache
def _table() -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    index, rows = np.zeros((256, 64, 1 + len(_TUNNELS), 1), np.uint32), list[Row]()

    @functools.cache
    def entry(pattern: _Pattern) -> int:
        first = len(rows)
        rows.extend(pattern.triangles + pattern.vertices)
        return first << 8 | len(pattern.triangles) << 3 | len(pattern.vertices)

    for case in range(256):
        open_faces = sum(_alternates(case, face) << n for n, face in enumerate(cube_faces()))
        answers = np.arange(64) & open_faces
        for joined in set(answers.tolist()):
            index[case, answers == joined, :, 0] = list(map(entry, _patterns(case, joined)))
    return index, np.pad(np.array(rows, np.uint32), ((0, 0), (0, 1)))


def _alternates(case: int, face: Sequence[int]) -> bool:
    return all((case >> a ^ case >> b) & 1 for a, b in itertools.pairwise(face))


def _patterns(case: int, joined: int) -> Iterator[_Pattern]:
    """With no tunnel, and then with each. One that joins nothing new leaves the discs be."""
    every, groups = list(loops(case, joined)), _groups(case, joined)
    parted = {frozenset(groups[corner] for corner in loop[0]): loop for loop in every}
    discs = _with_discs(_Pattern(), every)
    yield discs
    for start, side in _TUNNELS:
        # The group that each of the two upright edges has on that side, if it has one.
        first, second = (
            next((groups[end] for end in (foot, foot + 4) if case >> end & 1 == side), -1)
            for foot in (start, start ^ 3)
        )
        ends = [
            [parted.get(frozenset((own, around))) for own in (first, second)]
            for around in set(groups)
        ]
        tunnels = (
            _with_discs(tunnel, [loop for loop in every if loop not in (a, b)])
            for a, b in ends
            if a and b and a != b
            for corner in (start, start ^ 3)
            if (tunnel := _tunnel(a, b, corner))
        )
        yield next(tunnels, discs)


def _groups(case: int, joined: int) -> list[int]:
    """For each corner, a number that it shares with those that the cell's faces join it to."""
    groups = list(range(8))
    for number, face in enumerate(cube_faces()):
        links = list(itertools.pairwise([*face, face[0]]))
        if _alternates(case, face):
            start = (case >> face[0] ^ joined >> number) & 1
            links.append((face[start], face[start + 2]))
        for a, b in links:
            if not (case >> a ^ case >> b) & 1:
                groups = [groups[a] if group == groups[b] else group for group in groups]
    return groups


def _with_discs(pattern: _Pattern, discs: Sequence[Loop]) -> _Pattern:
    triangles, vertices = map(list, pattern)
    for loop in discs:
        codes = list(map(edge_code, loop))
        if len(loop) < 8 and (flat := triangulate(loop))[0] < math.inf:
            triangles += [(edge_code(a), edge_code(b), edge_code(c)) for a, b, c in flat[1]]
        else:
            sides = itertools.pairwise([*codes, codes[0]])
            triangles += [(a, b, _INNER + len(vertices)) for a, b in sides]
            vertices.append((sum(1 << code for code in codes), 0, 0))
    return _Pattern(tuple(triangles), tuple(vertices))


def _tunnel(first: Loop, second: Loop, corner: int) -> _Pattern | None:
    """Along the diagonal from `corner`, if both loops go round that."""
    a, b = (_strip(loop, corner) for loop in (first, second))
    return _Pattern((*a, *b), tuple((0, corner ^ at, 0) for at in _RING)) if a and b else None


@functools.cache
def _strip(loop: Loop, corner: int) -> list[Row]:
    """Between a loop and the ring. Their sides are taken in the order of their middles' angles."""
    bearings = [_bearing(edge, corner) for edge in loop]
    turns = [cmath.phase(b / a) for a, b in itertools.pairwise([*bearings, bearings[0]])]
    way = round(sum(turns) / math.tau)
    if min(way * turn for turn in turns) <= 0:
        return []
    # In sixths of a turn, the way that the loop goes. Ring vertex n is at n.
    middles = [
        way * (cmath.phase(bearing) + turn / 2) * 6 / math.tau
        for bearing, turn in zip(bearings, turns, strict=True)
    ]
    apexes = [round(middle + 1e-6) % 6 for middle in middles]
    triangles = []
    for number, edge in enumerate(loop):
        here, before = edge_code(edge), apexes[number - 1]
        fan = [_INNER + way * (before + n) % 6 for n in range((apexes[number] - before) % 6 + 1)]
        triangles += [(here, b, a) for a, b in itertools.pairwise(fan)]
        triangles.append((here, edge_code(loop[(number + 1) % len(loop)]), fan[-1]))
    return triangles


def _bearing(edge: Edge, corner: int) -> complex:
    """Its midpoint, as seen along the diagonal from that corner."""
    offsets = (abs(at - (corner >> axis & 1)) for axis, at in enumerate(midpoint(edge)))
    return sum(cmath.rect(offset, axis * math.tau / 3) for axis, offset in enumerate(offsets))
