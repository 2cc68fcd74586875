"""An indexed triangle mesh and its measures."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core.errors import InputError
from mcubes_gpu.core.grid import Floats
from mcubes_gpu.filters.pieces import pieces_of, renumbered
from mcubes_gpu.formats.meshes import write_model
from mcubes_gpu.formats.meshes.common import Model, Part

_CHUNK = 1 << 15  # faces at a time, so that temporaries stay in the cache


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
        return area_and_volume(self)[0]

    @property
    def volume(self) -> float:
        """The volume enclosed. It has a meaning only if the mesh is watertight."""
        return area_and_volume(self)[1]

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

    def largest(self) -> "Mesh":
        """The connected piece of largest area."""
        if not len(self.faces):
            return replace(self)
        pieces = pieces_of(len(self.vertices), self.faces)[self.faces[:, 0]]
        areas = np.concatenate([np.sqrt(_dot(n, n)) for _, n in _spans(self)])
        kept = self.faces[pieces == np.bincount(pieces, areas).argmax()]
        used, faces = renumbered(len(self.vertices), kept)
        return replace(self, vertices=self.vertices[used], faces=faces, normals=self.normals[used])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .stl, .ply, .obj, .glb or .3mf file. An old one goes only once that is whole."""
        if not len(self.faces):
            raise InputError(f"The mesh is empty, so {path} was not written.")
        model = Model([Part(self.vertices, self.faces, self.normals)], self.unit, self.space)
        write_model(Path(os.path.expanduser(path)), model)

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.vertices):,} vertices and {len(self.faces):,} faces>"


def area_and_volume(mesh: Mesh, apex: Floats | None = None) -> tuple[float, float]:
    """The volume is that of the cones from `apex` to the faces."""
    area = volume = 0.0
    for corner, cross in _spans(mesh, apex):
        area += float(np.sqrt(_dot(cross, cross)).sum()) / 2
        volume += float(_dot(corner, cross).sum()) / 6
    return area, volume


def _spans(mesh: Mesh, apex: Floats | None = None) -> Iterator[tuple[Floats, Floats]]:
    """Chunk by chunk, each face's first corner and the cross product of its sides.

    Corners are taken from the middle of the mesh, so distance from the origin costs no digits.
    """
    if not len(mesh.faces):
        return
    if apex is None:
        some = mesh.vertices[:: max(1, len(mesh.vertices) // 999)]
        apex = np.array(some.mean(axis=0, dtype=np.float64))
    for start in range(0, len(mesh.faces), _CHUNK):
        a, b, c = mesh.vertices.take(mesh.faces[start : start + _CHUNK].T, axis=0) - apex
        yield a, np.cross(b - a, c - a)


def _dot(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    products: NDArray[np.float64] = np.einsum("ij,ij->i", a, b)
    return products
