"""The indexed mesh: shared vertices with normals, and faces, made on the GPU."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array, Box, Indices, TooLargeError, check_memory, track
from mcubes_gpu.core.box import shape_of
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.geometry.mesh import ON_BORDER, ON_CAP
from mcubes_gpu.gl import Arena, Device, Outputs, Pass, Scatter
from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES, Classifier, within_limit
from mcubes_gpu.marching_cubes.trilinear import AmbiguousCells
from mcubes_gpu.parallel.outputs import EntryPoints, range_buffer, ranges, run_range
from mcubes_gpu.parallel.pyramid import Pyramid
from mcubes_gpu.samples.settings import TRILINEAR

ROW_BYTES = 12  # the size of a position, a normal or a face
STREAMING_ADVICE = (
    "`mcubes-gpu export` writes a .ply or .stl of any size, unless a filter such as --largest "
    "or --smooth needs the whole mesh."
)
_OFF_THE_SEAMS = 2**32 - 1
_BORDER_MARKS = 3  # 0, ON_BORDER and ON_CAP
# A surface with more outputs than this gets no more entry points, which bounds their memory.
_USUAL_OUTPUTS, _USUAL_OUTPUTS_A_WORD = 1 << 19, 4


class Emitter:
    """Writes any range of a classified surface's vertices or faces into buffers.

    Faces look up what the vertex pass leaves behind, so all the vertices must come first.
    """

    def __init__(self, classifier: Classifier, arena: Arena, skip_ambiguous: bool = False) -> None:
        self._classifier, self._device = classifier, classifier.device
        leaves, triangles = classifier.room_for_leaves, classifier.pyramid
        self._face_defines = classifier.cell_defines
        if skip_ambiguous:
            triangles = Pyramid(self._device, arena, leaves)
            self._face_defines = {**self._face_defines, "SKIP_AMBIGUOUS": 1}
        vertices = triangles.twin(arena)
        classifier.sum_mesh(triangles, vertices, self._face_defines)
        self.faces, self.vertices = triangles.totals()
        within_limit(self.faces)
        self.inputs = {**classifier.inputs, "vertex_offsets": arena.array(3 * leaves)}
        most = max(_USUAL_OUTPUTS_A_WORD * classifier.words, _USUAL_OUTPUTS)
        self._vertex_inputs, self._face_inputs = (
            {**self.inputs, **EntryPoints(self._device, arena, summed, min(total, most)).build()}
            for summed, total in ((vertices, self.vertices), (triangles, self.faces))
        )

    def emit_vertices(self, first: int, count: int, targets: Outputs) -> None:
        """Write vertices into the target `positions`, and perhaps `normals` and `seam_edges`."""
        code = Pass("marching_cubes/emit_vertices.pass.glsl", self._classifier.defines)
        outputs = {**targets, "offsets": Scatter(self.inputs["vertex_offsets"])}
        run_range(self._device, code, first, count, self._vertex_inputs, outputs)

    def emit_faces(self, first: int, count: int, targets: Outputs) -> None:
        code = Pass("marching_cubes/emit_faces.pass.glsl", self._face_defines)
        run_range(self._device, code, first, count, self._face_inputs, targets)


AnyEmitter = Emitter | AmbiguousCells


def emitters(classifier: Classifier, arena: Arena) -> list[AnyEmitter]:
    """Return the emitters whose outputs, end to end, are the mesh: the trilinear one has two."""
    if classifier.topology != TRILINEAR:
        return [Emitter(classifier, arena)]
    plain = Emitter(classifier, arena, skip_ambiguous=True)
    ambiguous = AmbiguousCells(classifier, arena, plain.inputs, plain.vertices)
    within_limit(plain.faces + ambiguous.faces)
    return [plain, ambiguous] if ambiguous.faces else [plain]


@dataclass(frozen=True)
class BrickMesh:
    """The mesh of a box, with its seam: the vertices that a neighbouring brick may share."""

    box: Box
    mesh: Mesh
    seam: Indices  # those vertices' numbers
    edges: NDArray[np.int64]  # for each, the sample where its edge starts, and the edge's axis
    is_open: bool = False  # whether the surface ends, with no cap, within the grid


@dataclass(frozen=True)
class BrickOptions:
    seam: bool = True
    border: bool = False  # whether to fill in `Mesh.border`, which needs the seam
    faces: bool = True
    normals: bool = True  # if not, the mesh's array of them is never written
    max_triangles: int = MAX_SURFACE_TRIANGLES


def read_mesh(classifier: Classifier, options: BrickOptions) -> BrickMesh:
    """Read a classified surface back, range by range, straight into its arrays."""
    box, source, device = classifier.box, classifier.source, classifier.device
    with device.arena() as arena:
        parts = emitters(classifier, arena)
        vertex_ends = list(itertools.accumulate(part.vertices for part in parts))
        face_ends = list(itertools.accumulate(part.faces for part in parts))
        edge_codes = (*shape_of(box), 3, _BORDER_MARKS if classifier.domain else 1)
        too_many_edges = options.seam and math.prod(edge_codes) >= _OFF_THE_SEAMS
        if face_ends[-1] > options.max_triangles or too_many_edges:
            raise TooLargeError("This surface is too large to take in one brick.")
        vertex_count, face_count = vertex_ends[-1], face_ends[-1] if options.faces else 0
        vertices, normals, faces = _room_for_mesh(vertex_count, face_count, box == source.box)
        edges = np.empty(parts[0].vertices if options.seam else 0, np.uint32)
        jobs: list[_Job] = []
        for part, vertex_end, face_end in zip(parts, vertex_ends, face_ends, strict=True):
            own = slice(vertex_end - part.vertices, vertex_end)
            arrays: dict[str, Array] = {"positions": vertices[own]}
            if options.normals:
                arrays["normals"] = normals[own]
            if options.seam and part is parts[0]:  # the other part's vertices are inside cells
                arrays["seam_edges"] = edges
            jobs.append(_Job(part.emit_vertices, arrays, "Placing vertices"))
            own = slice(face_end - part.faces, face_end)
            jobs.append(_Job(part.emit_faces, {"faces": faces[own]}, "Joining them"))
        _read(device, jobs)
    placed = classifier.placement.anchored(vertices)
    mesh = Mesh(placed, faces, normals, source.unit, source.space, up=source.up)
    if not options.seam:
        return BrickMesh(box, mesh, np.empty(0, np.intp), np.empty((0, 4), np.int64))
    seam = np.flatnonzero(edges != _OFF_THE_SEAMS)
    *starts, axes, marks = np.unravel_index(edges[seam], edge_codes)
    columns = [along + r.start for along, r in zip(starts, box, strict=True)]
    is_open = not source.closed and ON_BORDER in marks
    brick = BrickMesh(box, mesh, seam, np.column_stack([*columns, 2 - axes]), is_open)
    if options.border:
        mesh.border = _border(brick, np.subtract(source.grid.shape, 1))
        marks = marks if source.closed else np.minimum(marks, ON_BORDER)
        mesh.border[seam] = np.maximum(mesh.border[seam], marks)
    return brick


def _border(brick: BrickMesh, last: Array) -> NDArray[np.uint8]:
    starts, along = brick.edges[:, :3], brick.edges[:, 3:] == np.arange(3)
    border = np.zeros(len(brick.mesh.vertices), np.uint8)
    border[brick.seam[(~along & ((starts == 0) | (starts == last))).any(axis=1)]] = ON_BORDER
    border[brick.seam[(along & ((starts < 0) | (starts == last))).any(axis=1)]] = ON_CAP
    return border


def _room_for_mesh(vertices: int, faces: int, is_whole: bool) -> tuple[Array, Array, Array]:
    size = ROW_BYTES * (2 * vertices + faces)
    check_memory(size, "The mesh", STREAMING_ADVICE)
    if is_whole:
        # glibc keeps freed memory up to twice the largest block that it has freed. Without this
        # block, a loop would give back each mesh's pages, and take a fault for each of them again.
        np.empty(size, np.uint8)
    positions, normals = (np.empty((vertices, 3), np.float32) for _ in range(2))
    return positions, normals, np.empty((faces, 3), np.int32)


class _Job(NamedTuple):
    """A pass that makes ranges of rows, and the arrays that take each of its outputs."""

    emit: Callable[[int, int, Outputs], None]
    arrays: Mapping[str, Array]
    description: str


def _read(device: Device, jobs: Sequence[_Job]) -> None:
    """Emit up to a range of rows before reading any, since the GPU idles during a read."""
    unread: list[tuple[moderngl.Buffer, Array]] = []
    at_once, made = device.sizes.range, 0

    def read_all() -> None:
        while unread:
            device.read(*unread.pop())

    with device.arena() as arena:
        for emit, arrays, description in jobs:
            rows = len(next(iter(arrays.values())))
            if (made := made + rows) > at_once:
                read_all()
                arena.release()
            buffers = {
                name: range_buffer(device, arena, rows, array.strides[0])
                for name, array in arrays.items()
            }
            for first, count in track(ranges(rows, at_once), description):
                if first:
                    read_all()
                emit(first, count, buffers)
                unread += [(buffers[name], arrays[name][first : first + count]) for name in arrays]
        read_all()
