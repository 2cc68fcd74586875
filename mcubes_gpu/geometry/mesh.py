"""An indexed triangle mesh and its measures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_PIECE = 1 << 15  # faces at a time, so that temporaries stay in the cache


@dataclass(eq=False, repr=False)
class Mesh:
    """Triangles that share vertices, wound counter-clockwise as seen from outside.

    `vertices` is (V, 3) float32, or float64 where float32 cannot tell a grid's samples apart well.
    `faces` is (F, 3) int32. `normals` is (V, 3) float32, unit and outward.
    """

    vertices: NDArray[np.floating[Any]]
    faces: NDArray[np.int32]
    normals: NDArray[np.float32]
    unit: str | None = None
    space: str | None = None

    @property
    def area(self) -> float:
        return sum((float(np.sqrt(_dot(n, n)).sum()) for _, n in self._spans()), 0.0) / 2

    @property
    def volume(self) -> float:
        """The volume enclosed. It has a meaning only if the mesh is watertight."""
        return sum((float(_dot(corner, n).sum()) for corner, n in self._spans()), 0.0) / 6

    @property
    def is_watertight(self) -> bool:
        """Whether every edge has exactly two faces, which run along it in opposite directions."""
        edges = np.empty((3, len(self.faces)), np.int64)
        for side in range(3):
            start, end = self.faces[:, side - 1], self.faces[:, side]
            edges[side] = np.minimum(start, end)
            edges[side] <<= 32
            edges[side] |= np.maximum(start, end).astype(np.int64) << 1 | (start < end)
        ordered = edges.ravel()
        ordered.sort()
        one_way, back = ordered[0::2], ordered[1::2]
        paired = len(one_way) == len(back) > 0 and ((one_way ^ back) == 1).all()
        return bool(paired and (back[:-1] < one_way[1:]).all())

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.vertices):,} vertices and {len(self.faces):,} faces>"

    def _spans(self) -> Iterator[tuple[NDArray[np.float64], NDArray[np.float64]]]:
        """Piece by piece, each face's first corner and the cross product of its sides.

        Corners are taken from the middle of the mesh, so distance from the origin costs no digits.
        """
        if not len(self.faces):
            return
        middle = self.vertices[:: max(1, len(self.vertices) // 999)].mean(axis=0, dtype=np.float64)
        for start in range(0, len(self.faces), _PIECE):
            a, b, c = self.vertices.take(self.faces[start : start + _PIECE].T, axis=0) - middle
            yield a, np.cross(b - a, c - a)


def _dot(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    products: NDArray[np.float64] = np.einsum("ij,ij->i", a, b)
    return products
