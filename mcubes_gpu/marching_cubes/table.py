"""The case table of marching cubes (Lorensen and Cline 1987), generated from a cube's faces.

Corner x + 2y + 4z is inside if that bit of the case is set. On each face, a segment cuts off each
run of adjacent inside corners. The rule reads only that face, so two cells that share it agree, and
there are no cracks. The segments chain into loops, which are then triangulated.

shaders/marching_cubes/cases.glsl counts triangles by a formula that holds for this rule alone.
"""

import functools
import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

MAX_CELL_TRIANGLES = 5

Edge = frozenset[int]  # two corners
Loop = tuple[Edge, ...]
Triangle = tuple[Edge, Edge, Edge]


@functools.cache
def case_table() -> NDArray[np.uint32]:
    """Return a (256, 5, 4) array: each triangle's edge codes, then the case's triangle count."""
    table = np.zeros((256, MAX_CELL_TRIANGLES, 4), np.uint32)
    for case in range(256):
        triangles = [triangle for loop in loops(case) for triangle in triangulate(loop)[1]]
        for rank, triangle in enumerate(triangles):
            table[case, rank] = [*map(edge_code, triangle), len(triangles)]
    return table


def cube_faces() -> Iterator[list[int]]:
    """Yield each face's corners, counter-clockwise as seen from outside the cube."""
    for axis in range(3):
        u, v = 1 << (axis + 1) % 3, 1 << (axis + 2) % 3
        yield [0, v, u | v, u]
        yield [corner | 1 << axis for corner in (0, u, u | v, v)]


def loops(case: int, joined: int = 0) -> Iterator[Loop]:
    """Yield the loops of crossed edges. `joined` masks the faces whose inside corners connect."""
    following = {}
    for number, face in enumerate(cube_faces()):
        sides = list(itertools.pairwise([*face, face[0]]))
        crossed = [(a, b) for a, b in sides if (case >> a ^ case >> b) & 1]
        order = crossed[::-1] if joined >> number & 1 else crossed
        for (a, b), leaving in itertools.pairwise(order + order[:1]):
            if case >> b & 1:
                following[Edge((a, b))] = Edge(leaving)
    while following:
        loop = [next(iter(following))]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        yield tuple(loop)


@functools.cache
def triangulate(loop: Loop) -> tuple[float, list[Triangle]]:
    """Return the least total length of diagonals, and the triangulation that has it."""
    if len(loop) < 3:
        return 0.0, []
    choices = []
    for apex in range(1, len(loop) - 1):
        parts = (loop[: apex + 1], loop[apex:])
        length = sum(triangulate(part)[0] + _diagonal(part) for part in parts)
        rest = [triangle for part in parts for triangle in triangulate(part)[1]]
        choices.append((round(length, 6), [(loop[0], loop[apex], loop[-1]), *rest]))
    return min(choices, key=lambda choice: choice[0])


def _diagonal(part: Loop) -> float:
    if len(part) == 2:
        return 0.0
    a, b = midpoint(part[0]), midpoint(part[-1])
    # A diagonal within a face is ruled out, as the neighbouring cell might have it too.
    in_a_face = any(p == q != 0.5 for p, q in zip(a, b, strict=True))
    return math.inf if in_a_face else math.dist(a, b)


@functools.cache
def midpoint(edge: Edge) -> list[float]:
    return [sum(corner >> axis & 1 for corner in edge) / 2 for axis in range(3)]


def edge_code(edge: Edge) -> int:
    start, end = sorted(edge)
    return start + 8 * ((end - start).bit_length() - 1)
