"""The triangles of ambiguous cells, for each way that the trilinear interpolant can decide them.

The faces' decisions give the loops, as in table.py. Each loop bounds a disc, unless the interpolant
joins two groups of corners through the cell: then the two loops around them are a tunnel's ends.

No edge may lie within a face, as the next cell might make it too. So a long loop is a fan around an
inner vertex, and a tunnel has a ring of six, as in Grosso, "Construction of topologically correct
and manifold isosurfaces" (2016). shaders/marching_cubes/trilinear reads the table.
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

_INNER = 24  # an inner vertex's code is this plus its rank; lower codes are edges
_RING = (1, 3, 2, 6, 4, 5)  # the corners around the diagonal from 0 to 7, a sixth of a turn apart
_TUNNELS = list(itertools.product(range(4), range(2)))  # (corner at z = 0, 1 if inside)

Row = tuple[int, int, int]


class _Pattern(NamedTuple):
    triangles: tuple[Row, ...] = ()
    vertices: tuple[Row, ...] = ()  # (mask of a loop's edges, 0, 0) or (0, ring corner, 0)


def patterns() -> NDArray[np.uint32]:
    """Return each pattern's first row and sizes, packed, by case, joined faces and tunnel."""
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
        ambiguous_faces = sum(_alternates(case, face) << n for n, face in enumerate(cube_faces()))
        answers = np.arange(64) & ambiguous_faces
        for joined in set(answers.tolist()):
            index[case, answers == joined, :, 0] = list(map(entry, _patterns(case, joined)))
    return index, np.pad(np.array(rows, np.uint32), ((0, 0), (0, 1)))


def _alternates(case: int, face: Sequence[int]) -> bool:
    return all((case >> a ^ case >> b) & 1 for a, b in itertools.pairwise(face))


def _patterns(case: int, joined: int) -> Iterator[_Pattern]:
    """Yield the pattern with no tunnel, then with each. A tunnel that joins nothing is ignored."""
    all_loops, groups = list(loops(case, joined)), _groups(case, joined)
    loop_between = {frozenset(groups[corner] for corner in loop[0]): loop for loop in all_loops}
    discs = _with_discs(_Pattern(), all_loops)
    yield discs
    for start, side in _TUNNELS:
        # Find the group that each of the two edges along z has on that side, or -1.
        first, second = (
            next((groups[end] for end in (foot, foot + 4) if case >> end & 1 == side), -1)
            for foot in (start, start ^ 3)
        )
        ends = [
            [loop_between.get(frozenset((own, around))) for own in (first, second)]
            for around in set(groups)
        ]
        tunnels = (
            _with_discs(tunnel, [loop for loop in all_loops if loop not in (a, b)])
            for a, b in ends
            if a and b and a != b
            for corner in (start, start ^ 3)
            if (tunnel := _tunnel(a, b, corner))
        )
        yield next(tunnels, discs)


def _groups(case: int, joined: int) -> list[int]:
    """Label the corners, giving one label to those that are connected across the cell's faces."""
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
    """Return the tunnel along the diagonal from `corner`, or None unless both loops circle it."""
    a, b = (_strip(loop, corner) for loop in (first, second))
    return _Pattern((*a, *b), tuple((0, corner ^ at, 0) for at in _RING)) if a and b else None


@functools.cache
def _strip(loop: Loop, corner: int) -> list[Row]:
    """Triangulate between a loop and the ring, taking their sides in order of angle."""
    bearings = [_bearing(edge, corner) for edge in loop]
    turns = [cmath.phase(b / a) for a, b in itertools.pairwise([*bearings, bearings[0]])]
    sign = round(sum(turns) / math.tau)
    if min(sign * turn for turn in turns) <= 0:
        return []
    # Angles are in sixths of a turn, in the loop's direction. Ring vertex n is at angle n.
    middles = [
        sign * (cmath.phase(bearing) + turn / 2) * 6 / math.tau
        for bearing, turn in zip(bearings, turns, strict=True)
    ]
    apexes = [round(middle + 1e-6) % 6 for middle in middles]
    triangles = []
    for number, edge in enumerate(loop):
        here, before = edge_code(edge), apexes[number - 1]
        fan = [_INNER + sign * (before + n) % 6 for n in range((apexes[number] - before) % 6 + 1)]
        triangles += [(here, b, a) for a, b in itertools.pairwise(fan)]
        triangles.append((here, edge_code(loop[(number + 1) % len(loop)]), fan[-1]))
    return triangles


def _bearing(edge: Edge, corner: int) -> complex:
    """Project an edge's midpoint along the diagonal from `corner`."""
    offsets = (abs(at - (corner >> axis & 1)) for axis, at in enumerate(midpoint(edge)))
    return sum(cmath.rect(offset, axis * math.tau / 3) for axis, offset in enumerate(offsets))
