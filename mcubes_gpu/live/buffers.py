"""The indexed mesh, handed over on the GPU."""

from dataclasses import dataclass

import moderngl
import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.gl import Device, in_use
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes import INDEXED_MODE
from mcubes_gpu.marching_cubes.indexed import ROW_BYTES
from mcubes_gpu.marching_cubes.modes import IndexedMode


@dataclass(frozen=True)
class MeshBuffers:
    """Laid out as a `Mesh`'s arrays: rows of three float32, and for the faces, of three int32."""

    vertices: moderngl.Buffer
    normals: moderngl.Buffer
    faces: moderngl.Buffer
    vertex_count: int
    face_count: int
    origin: tuple[float, ...]  # that the vertices count from: 0, unless a Mesh's would be float64


class MeshBufferCopy:
    """The mode's own buffers have room to spare and go back to the pool, so these are copies.

    They are of the exact size, which moderngl draws by, and stay the same three objects.
    """

    def __init__(self, device: Device) -> None:
        self._device = device
        self._buffers: dict[str, moderngl.Buffer] = {}
        self._last: tuple[list[moderngl.Buffer], MeshBuffers] | None = None

    def of(self, surface: Surface) -> MeshBuffers:
        mode = surface.build(INDEXED_MODE)
        assert isinstance(mode, IndexedMode)
        is_whole = all(in_use(buffer, moderngl.Buffer) for buffer in self._buffers.values())
        if self._last is None or self._last[0] is not mode.buffers or not is_whole:
            self._last = None  # in case copying fails halfway
            self._last = (mode.buffers, self._copied(mode))
        return self._last[1]

    def release(self) -> None:
        self._last = None
        while self._buffers:
            self._buffers.popitem()[1].release()

    def _copied(self, mode: IndexedMode) -> MeshBuffers:
        origin = np.zeros(3) if mode.anchor is None else mode.anchor
        mesh = mode.parts[0].mesh if mode.parts else None
        vertex_count = mode.vertex_count if mesh is None else len(mesh.vertices)
        counts = {"vertices": vertex_count, "normals": vertex_count, "faces": mode.count()}
        targets = [self._sized(name, ROW_BYTES * count) for name, count in counts.items()]
        if not mode.count():  # no buffer can be empty, so each has a row, which draws nothing
            for target in targets:
                target.write(bytes(ROW_BYTES))
        elif mesh is None:
            for target, own in zip(targets, mode.buffers, strict=True):
                self._device.copy_buffer(own, target, target.size)
        else:  # a filtered mesh, whose vertices the mode has split along the creases
            arrays: list[Array] = [(mesh.vertices - origin).astype("f4"), mesh.normals, mesh.faces]
            for target, array in zip(targets, arrays, strict=True):
                target.write(array.tobytes())
        vertices, normals, faces = targets
        return MeshBuffers(
            vertices, normals, faces, vertex_count, mode.count(), tuple(origin.tolist())
        )

    def _sized(self, name: str, size: int) -> moderngl.Buffer:
        if not in_use(self._buffers.get(name), moderngl.Buffer):
            self._buffers[name] = self._device.ctx.buffer(reserve=ROW_BYTES, dynamic=True)
        self._buffers[name].orphan(max(size, ROW_BYTES))
        return self._buffers[name]
