"""The indexed mesh: shared vertices with normals, and faces, made on the GPU."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core.box import Box, shape_of, size_of
from mcubes_gpu.core.errors import TooLargeError, check_memory
from mcubes_gpu.core.mesh import Mesh
from mcubes_gpu.core.progress import track
from mcubes_gpu.gl.memory import Arena
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES, Classifier
from mcubes_gpu.parallel.entry_points import EntryPoints
from mcubes_gpu.parallel.outputs import RANGE, ranges, run_range
from mcubes_gpu.parallel.pyramid import Pyramid

ROW_BYTES = 12  # of a position, a normal or a face
STREAMING_ADVICE = (
    "`mcubes-gpu export` writes a .ply or .stl of any size, unless --largest or --smooth needs the "
    "whole mesh."
)
_OFF_THE_SEAMS = 2**32 - 1


class Emitter:
    """Writes any range of a classified surface's vertices or faces into buffers.

    Faces look up what the vertex pass leaves behind, so all the vertices must come first.
    """

    def __init__(self, cells: Classifier, arena: Arena) -> None:
        self._cells, self._device = cells, cells.device
        pyramid = Pyramid(self._device, arena, cells.words)
        cells.sum_vertices(pyramid)
        self.faces, self.vertices = cells.triangle_count(), pyramid.total()
        shared = {**cells.inputs, "directory": arena.array(3 * cells.words, components=2)}
        self._vertex_inputs, self._face_inputs = (
            {**shared, **EntryPoints(self._device, arena, summed, total).build()}
            for summed, total in ((pyramid, self.vertices), (cells.pyramid, self.faces))
        )

    def emit_vertices(self, first: int, count: int, targets: Inputs) -> None:
        """`targets` names the buffers Positions and Normals, and perhaps Edges."""
        defines = {**self._cells.defines, "SEAM": int("Edges" in targets)}
        emit = self._device.program("marching_cubes/emit_vertices.comp.glsl", defines=defines)
        run_range(self._device, emit, first, count, {**self._vertex_inputs, **targets})

    def emit_faces(self, first: int, count: int, targets: Inputs) -> None:
        """`targets` names the buffer Faces."""
        emit = self._device.program("marching_cubes/emit_faces.comp.glsl")
        run_range(self._device, emit, first, count, {**self._face_inputs, **targets})


@dataclass(frozen=True)
class BrickMesh:
    """The mesh of a box, and where asked for, which of its vertices are near the box's faces."""

    box: Box
    mesh: Mesh
    rim: NDArray[np.intp]  # those vertices' numbers
    edges: NDArray[np.int64]  # for each, the sample where its edge starts, and the edge's axis


def read_piece(
    cells: Classifier, rim: bool, faces: bool = True, most: int = MAX_SURFACE_TRIANGLES
) -> BrickMesh:
    """Read a classified surface back, range by range, straight into its arrays."""
    with cells.device.arena() as arena:
        emitter = Emitter(cells, arena)
        if emitter.faces > most or (rim and 3 * size_of(cells.box) >= _OFF_THE_SEAMS):
            raise TooLargeError("This surface is too large to take in one piece.")
        counts = (emitter.vertices, emitter.vertices, emitter.faces * faces)
        check_memory(ROW_BYTES * sum(counts), "The mesh", STREAMING_ADVICE)
        vertices, normals, triangles = (
            np.empty((count, 3), kind) for count, kind in zip(counts, "ffi", strict=True)
        )
        edges = np.empty(emitter.vertices * rim, np.uint32)
        arrays = {"Positions": vertices, "Normals": normals} | ({"Edges": edges} if rim else {})
        _read(arena, emitter.emit_vertices, arrays, "Placing vertices")
        _read(arena, emitter.emit_faces, {"Faces": triangles}, "Joining them")
    if cells.placement.anchor is not None:
        vertices = vertices + cells.placement.anchor
    mesh = Mesh(vertices, triangles, normals, cells.source.unit, cells.source.space)

    numbers = np.flatnonzero(edges != _OFF_THE_SEAMS)
    *starts, axes = np.unravel_index(edges[numbers], (*shape_of(cells.box), 3))
    columns = [along + r.start for along, r in zip(starts, cells.box, strict=True)]
    return BrickMesh(cells.box, mesh, numbers, np.column_stack([*columns, 2 - axes]))


def _read(
    arena: Arena,
    emit: Callable[[int, int, Inputs], None],
    arrays: Mapping[str, NDArray[Any]],
    description: str,
) -> None:
    buffers = {name: arena.buffer(RANGE * ROW_BYTES) for name in arrays}
    for first, count in track(ranges(len(next(iter(arrays.values())))), description):
        emit(first, count, buffers)
        for name, array in arrays.items():
            buffers[name].read_into(array[first : first + count], array[:count].nbytes)
