"""The indexed mesh in buffers that a caller can draw."""

import weakref
from dataclasses import dataclass

import moderngl
import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.gl import Device, in_use
from mcubes_gpu.live.uploaded import UploadedMeshes
from mcubes_gpu.marching_cubes.indexed import ROW_BYTES
from mcubes_gpu.marching_cubes.modes import IndexedMode
from mcubes_gpu.marching_cubes.triangles import Triangles


@dataclass(frozen=True)
class MeshBuffers:
    """A mesh on the GPU: rows of three float32, and for the faces, rows of three int32."""

    vertices: moderngl.Buffer
    normals: moderngl.Buffer
    faces: moderngl.Buffer
    vertex_count: int
    face_count: int
    origin: tuple[float, ...]  # add it to the vertices; it is 0 unless they would need float64


class MeshBufferCopy:
    """Copies a mesh out of our buffers, which have room to spare and go back to a pool.

    The copies have the exact size, which moderngl draws by, and stay the same three objects.
    Unless they are released, each lasts while the caller or a vertex array refers to it.
    """

    def __init__(self, device: Device) -> None:
        self._device = device
        self._buffers: dict[str, moderngl.Buffer] = {}
        self._last: tuple[list[moderngl.Buffer], MeshBuffers] | None = None

    def of(self, mesh: Triangles) -> MeshBuffers:
        assert isinstance(mesh, IndexedMode | UploadedMeshes)
        is_whole = all(in_use(buffer, moderngl.Buffer) for buffer in self._buffers.values())
        if self._last is None or self._last[0] is not mesh.buffers or not is_whole:
            self._last = None  # in case copying fails halfway
            self._last = (mesh.buffers, self._copied(mesh))
        return self._last[1]

    def release(self) -> None:
        self._last = None
        while self._buffers:
            self._buffers.popitem()[1].release()

    def _copied(self, built: IndexedMode | UploadedMeshes) -> MeshBuffers:
        origin, face_count = np.zeros(3) if built.anchor is None else built.anchor, built.count()
        vertex_count = built.vertex_count
        counts = {"vertices": vertex_count, "normals": vertex_count, "faces": face_count}
        targets = [self._sized(name, ROW_BYTES * count) for name, count in counts.items()]
        if not face_count:  # no buffer can be empty, so each has a row, which draws nothing
            for target in targets:
                target.write(bytes(ROW_BYTES))
        elif isinstance(built, IndexedMode):
            for target, own in zip(targets, built.buffers, strict=True):
                self._device.copy_buffer(own, target, target.size)
        else:  # the uploaded copy has its vertices split along the creases
            (mesh,) = built.meshes
            arrays: list[Array] = [(mesh.vertices - origin).astype("f4"), mesh.normals, mesh.faces]
            for target, array in zip(targets, arrays, strict=True):
                target.write(array.tobytes())
        vertices, normals, faces = targets
        return MeshBuffers(
            vertices, normals, faces, vertex_count, face_count, tuple(origin.tolist())
        )

    def _sized(self, name: str, size: int) -> moderngl.Buffer:
        if not in_use(self._buffers.get(name), moderngl.Buffer):
            self._buffers[name] = buffer = self._device.ctx.buffer(reserve=ROW_BYTES, dynamic=True)
            weakref.finalize(buffer, self._device.defer, buffer.mglo.release)
        self._buffers[name].orphan(max(size, ROW_BYTES))
        return self._buffers[name]
