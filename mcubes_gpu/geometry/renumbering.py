"""Subsets and concatenations of meshes, which number their vertices anew."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array, Faces, Indices, InputError, Mask
from mcubes_gpu.geometry.mesh import FACE_CHUNK, MAX_MESH_VERTICES, Mesh

_PER_VERTEX = ("vertices", "normals", "colors", "values", "border", "creases")


class Numbering(NamedTuple):
    """The indices of a part's vertices in a larger mesh. New vertices count up from `first`."""

    first: int
    size: int  # the part's vertex count
    repeated: Indices  # the vertices that an earlier part has too
    earlier: NDArray[np.int64]  # their indices in the larger mesh

    @property
    def stop(self) -> int:
        return self.first + self.size - len(self.repeated)

    def is_new(self) -> Mask:
        is_new = np.ones(self.size, bool)
        is_new[self.repeated] = False
        return is_new

    def renumber(self, faces: Faces, out: Faces) -> Faces:
        if not len(faces):  # a point cloud may be of any size
            return out
        if self.stop > MAX_MESH_VERTICES:
            raise InputError(
                f"The mesh has over {MAX_MESH_VERTICES:,} vertices, more than its indices can "
                f"number. STL has none."
            )
        numbers = np.cumsum(self.is_new(), dtype=np.int32) + (self.first - 1)
        numbers[self.repeated] = self.earlier
        for at in range(0, len(faces), FACE_CHUNK):
            numbers.take(faces[at : at + FACE_CHUNK], out=out[at : at + FACE_CHUNK], mode="clip")
        return out


def take(mesh: Mesh, kept: Mask | Indices, faces: Faces) -> Mesh:
    indices = np.flatnonzero(kept) if kept.dtype == bool else kept
    arrays: dict[str, Any] = {name: rows.take(indices, axis=0) for name, rows in _per_vertex(mesh)}
    return replace(mesh, faces=faces, **arrays)


def concatenate(parts: list[tuple[Mesh, Numbering]]) -> Mesh:
    """Join meshes into one. This empties `parts`, so that each is freed once copied."""
    mesh, numbering = parts[-1]
    arrays: dict[str, Any] = {
        name: np.empty((numbering.stop, *rows.shape[1:]), rows.dtype)
        for name, rows in _per_vertex(mesh)
    }
    end = sum(len(mesh.faces) for mesh, _ in parts)
    faces, last = np.empty((end, 3), np.int32), mesh
    while parts:
        mesh, numbering = parts.pop()
        new = np.flatnonzero(numbering.is_new())
        for name, rows in _per_vertex(mesh):
            rows.take(new, axis=0, out=arrays[name][numbering.first : numbering.stop], mode="clip")
        numbering.renumber(mesh.faces, faces[end - len(mesh.faces) : end])
        end -= len(mesh.faces)
    return replace(last, faces=faces, **arrays)


def end_to_end(meshes: Sequence[Mesh]) -> Mesh:
    """Join meshes that share no vertex."""
    if len(meshes) == 1:
        return meshes[0]
    sizes, none = [len(mesh.vertices) for mesh in meshes], np.empty(0, np.intp)
    firsts = np.cumsum([0, *sizes]).tolist()
    places = (
        Numbering(first, size, none, none) for first, size in zip(firsts, sizes, strict=False)
    )
    return concatenate(list(zip(meshes, places, strict=True)))


def _per_vertex(mesh: Mesh) -> list[tuple[str, Array]]:
    named = ((name, getattr(mesh, name)) for name in _PER_VERTEX)
    count = len(mesh.vertices)
    return [(name, rows) for name, rows in named if rows is not None and len(rows) == count]
