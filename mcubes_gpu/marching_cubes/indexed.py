"""The indexed mesh: shared vertices with normals, and faces, made on the GPU."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core.box import Box, shape_of, size_of
from mcubes_gpu.core.errors import TooLargeError, check_memory
from mcubes_gpu.core.mesh import ON_BORDER, ON_CAP, Mesh
from mcubes_gpu.core.progress import track
from mcubes_gpu.gl.memory import Arena
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES, Classifier
from mcubes_gpu.parallel.entry_points import EntryPoints
from mcubes_gpu.parallel.outputs import RANGE, ranges, run_range
from mcubes_gpu.parallel.pyramid import Pyramid

ROW_BYTES = 12  # of a position, a normal or a face
STREAMING_ADVICE = (
    "`mcubes-gpu export` writes a .ply or .stl of any size, unless a filter such as --largest "
    "or --smooth needs the whole mesh."
)
_OFF_THE_SEAMS = 2**32 - 1


class Emitter:
    """Writes any range of a classified surface's vertices or faces into buffers.

    Faces look up what the vertex pass leaves behind, so all the vertices must come first.
    """

    def __init__(self, classifier: Classifier, arena: Arena) -> None:
        self._classifier, self._device = classifier, classifier.device
        pyramid = Pyramid(self._device, arena, classifier.words)
        classifier.sum_vertices(pyramid)
        self.faces, self.vertices = classifier.triangle_count(), pyramid.total()
        shared = {
            **classifier.inputs,
            "vertex_offsets": arena.array(3 * classifier.words, components=2),
        }
        self._vertex_inputs, self._face_inputs = (
            {**shared, **EntryPoints(self._device, arena, summed, total).build()}
            for summed, total in ((pyramid, self.vertices), (classifier.pyramid, self.faces))
        )

    def emit_vertices(self, first: int, count: int, targets: Inputs) -> None:
        """`targets` names the buffers Positions and Normals, and perhaps Edges."""
        defines = {**self._classifier.defines, "SEAM": int("Edges" in targets)}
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
    seam: NDArray[np.intp]  # those vertices' numbers
    edges: NDArray[np.int64]  # for each, the sample where its edge starts, and the edge's axis

    def with_border(self, shape: tuple[int, int, int]) -> "BrickMesh":
        """With the vertices marked that lie on the outermost samples of a grid of this shape."""
        starts, along = self.edges[:, :3], self.edges[:, 3:] == np.arange(3)
        last = np.subtract(shape, 1)
        border = np.zeros(len(self.mesh.vertices), np.uint8)
        border[self.seam[(~along & ((starts == 0) | (starts == last))).any(axis=1)]] = ON_BORDER
        border[self.seam[(along & ((starts < 0) | (starts == last))).any(axis=1)]] = ON_CAP
        return replace(self, mesh=replace(self.mesh, _border=border))


@dataclass(frozen=True)
class BrickOptions:
    seam: bool = True
    faces: bool = True
    max_triangles: int = MAX_SURFACE_TRIANGLES


def read_mesh(classifier: Classifier, options: BrickOptions) -> BrickMesh:
    """Read a classified surface back, range by range, straight into its arrays."""
    box, source = classifier.box, classifier.source
    with classifier.device.arena() as arena:
        emitter = Emitter(classifier, arena)
        too_many_edges = options.seam and 3 * size_of(box) >= _OFF_THE_SEAMS
        if emitter.faces > options.max_triangles or too_many_edges:
            raise TooLargeError("This surface is too large to take in one brick.")
        counts = (emitter.vertices, emitter.vertices, emitter.faces if options.faces else 0)
        check_memory(ROW_BYTES * sum(counts), "The mesh", STREAMING_ADVICE)
        vertices, normals, faces = (
            np.empty((count, 3), kind) for count, kind in zip(counts, "ffi", strict=True)
        )
        arrays: dict[str, NDArray[Any]] = {"Positions": vertices, "Normals": normals}
        edges = np.empty(0, np.uint32)
        if options.seam:
            edges = arrays["Edges"] = np.empty(emitter.vertices, np.uint32)
        _read(arena, emitter.emit_vertices, arrays, "Placing vertices")
        _read(arena, emitter.emit_faces, {"Faces": faces}, "Joining them")
    if classifier.placement.anchor is not None:
        vertices = vertices + classifier.placement.anchor
    mesh = Mesh(vertices, faces, normals, source.unit, source.space)

    seam = np.flatnonzero(edges != _OFF_THE_SEAMS)
    *starts, axes = np.unravel_index(edges[seam], (*shape_of(box), 3))
    columns = [along + r.start for along, r in zip(starts, box, strict=True)]
    return BrickMesh(box, mesh, seam, np.column_stack([*columns, 2 - axes]))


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
