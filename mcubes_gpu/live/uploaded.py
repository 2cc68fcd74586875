"""Finished meshes on the GPU, end to end in one set of buffers."""

import copy
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from mcubes_gpu.core import Array, Floats
from mcubes_gpu.geometry import Mesh, has_vertex_colors
from mcubes_gpu.geometry.renumbering import end_to_end
from mcubes_gpu.geometry.shading import vertex_colors, with_creases_split
from mcubes_gpu.gl import Device, Releasable
from mcubes_gpu.marching_cubes.triangles import IndexedTriangles


class UploadedMeshes(IndexedTriangles, Releasable):
    """Meshes to draw. Vertices that need float64 are uploaded relative to `origin`."""

    def __init__(self, device: Device, meshes: Sequence[Mesh], origin: Floats) -> None:
        super().__init__(device)
        self.meshes, self.arena = meshes, device.arena()
        shaded = list(map(with_creases_split, meshes))
        whole = end_to_end([Mesh(mesh.vertices, mesh.faces, mesh.normals) for mesh in shaded])
        self.anchor = origin if whole.vertices.dtype == np.float64 else None
        vertices = whole.vertices if self.anchor is None else whole.vertices - self.anchor
        arrays: list[Array] = [vertices.astype(np.float32, copy=False), whole.normals, whole.faces]
        self.has_colors = any(map(has_vertex_colors, meshes)) or len({m.color for m in meshes}) > 1
        if self.has_colors:
            opaque = (replace(mesh, opacity=1.0) for mesh in shaded)  # opacity is a uniform
            arrays.append(np.concatenate(list(map(vertex_colors, opaque))))
        self.buffers = [self.arena.buffer(array.nbytes) for array in arrays]
        for buffer, array in zip(self.buffers, arrays, strict=True):
            buffer.write(np.ascontiguousarray(array).reshape(-1))
        self.vertex_count = sum(len(mesh.vertices) for mesh in meshes)  # before creases are split
        counts = [len(mesh.faces) for mesh in meshes]
        self.spans = list(zip(counts, itertools.accumulate(counts, initial=0), strict=False))

    def only(self, numbers: Iterable[int]) -> IndexedTriangles:
        some = copy.copy(self)
        some.spans = [self.spans[number] for number in numbers]
        return some

    def release(self) -> None:
        self.arena.release()
