"""The indexed mesh: shared vertices with normals, and faces, made on the GPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.geometry.mesh import Mesh
from mcubes_gpu.gl.memory import Arena
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.parallel.pyramid import Pyramid, run_range
from mcubes_gpu.parallel.signposts import Signposts
from mcubes_gpu.progress import track
from mcubes_gpu.surface.cells import Cells

ROW_BYTES = 12  # of a position, a normal or a face
RANGE = 1 << 18  # outputs a pass: any device's buffers hold them, and so does a CPU's cache


class Emitter:
    """Writes any range of a classified surface's vertices or faces into buffers.

    Faces look up what the vertex pass leaves behind, so all the vertices must come first.
    """

    def __init__(self, cells: Cells, arena: Arena) -> None:
        self._cells, self._device = cells, cells.device
        pyramid = Pyramid(self._device, arena, cells.words)
        cells.sum_vertices(pyramid)
        self.faces, self.vertices = cells.triangle_count(), pyramid.total()
        shared = {**cells.inputs, "directory": arena.array(3 * cells.words, components=2)}
        self._vertex_inputs, self._face_inputs = (
            {**shared, **Signposts(self._device, arena, summed, total).build()}
            for summed, total in ((pyramid, self.vertices), (cells.pyramid, self.faces))
        )

    def emit_vertices(self, first: int, count: int, targets: Inputs) -> None:
        """`targets` names the buffers Positions and Normals."""
        emit = self._device.program("surface/emit_vertices.comp.glsl", defines=self._cells.defines)
        run_range(self._device, emit, first, count, {**self._vertex_inputs, **targets})

    def emit_faces(self, first: int, count: int, targets: Inputs) -> None:
        """`targets` names the buffer Faces."""
        emit = self._device.program("surface/emit_faces.comp.glsl")
        run_range(self._device, emit, first, count, {**self._face_inputs, **targets})


def ranges(total: int, most: int = RANGE) -> list[tuple[int, int]]:
    """(first, count) for each pass over `total` outputs."""
    return [(first, min(most, total - first)) for first in range(0, total, most)]


def read_mesh(cells: Cells) -> Mesh:
    """Read a classified surface back, range by range, straight into its arrays."""
    with cells.device.arena() as arena:
        emitter = Emitter(cells, arena)
        vertices: NDArray[Any] = np.empty((emitter.vertices, 3), np.float32)
        normals = np.empty((emitter.vertices, 3), np.float32)
        faces = np.empty((emitter.faces, 3), np.int32)
        one, other = (arena.buffer(RANGE * ROW_BYTES) for _ in range(2))
        for first, count in track(ranges(emitter.vertices), "Placing vertices"):
            emitter.emit_vertices(first, count, {"Positions": one, "Normals": other})
            one.read_into(vertices[first:], count * ROW_BYTES)
            other.read_into(normals[first:], count * ROW_BYTES)
        for first, count in track(ranges(emitter.faces), "Joining them"):
            emitter.emit_faces(first, count, {"Faces": one})
            one.read_into(faces[first:], count * ROW_BYTES)
    if cells.placement.anchor is not None:
        vertices = vertices + cells.placement.anchor
    return Mesh(vertices, faces, normals, cells.source.unit, cells.source.space)
