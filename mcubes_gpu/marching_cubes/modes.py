"""The ways of getting a classified surface to the rasteriser."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array, Mesh
from mcubes_gpu.core.mesh import end_to_end
from mcubes_gpu.core.shading import with_creases_split
from mcubes_gpu.gl import Arena, Defines, Inputs, Program, Slab
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES, Classifier
from mcubes_gpu.marching_cubes.indexed import ROW_BYTES, AnyEmitter, emitters
from mcubes_gpu.marching_cubes.table import MAX_CELL_TRIANGLES
from mcubes_gpu.parallel.outputs import EntryPoints, ranges
from mcubes_gpu.parallel.pyramid import Commands

_SLAB_TRIANGLES, _SLAB_CELLS = 1 << 24, 1 << 22  # a draw call
_SMALL_SLABS, _SMALL_SLAB = 32, 1 << 14
_TRIANGLE_BYTES = 3 * ROW_BYTES


class Mode(ABC):
    shaders: ClassVar[tuple[str, ...]]  # the stages before the fragment shader
    reads_every_word: ClassVar[bool] = False

    def __init__(self, classifier: Classifier, arena: Arena) -> None:
        self._classifier, self._device = classifier, classifier.device
        self._arena = arena.part()  # for what `build` makes
        self._inputs: Inputs = {}

    def build(self) -> None:  # noqa: B027
        """Do what this mode needs between the sign words and the draw call."""

    def draw(self, defines: Defines, inputs: Inputs) -> None:
        """Draw into the bound framebuffer."""
        program = self._device.program(
            *self.shaders,
            "marching_cubes/shade.frag.glsl",
            defines={**self._classifier.defines, **defines},
        )
        program.bind({**self._classifier.inputs, **self._inputs, **inputs})
        self._draw(program)

    @abstractmethod
    def count(self) -> int:
        """Read back how many triangles this mode draws."""

    def triangles(self) -> NDArray[np.floating[Any]]:
        """Read back what this mode's shaders emit, by transform feedback."""
        corners = np.empty((self.count(), 3, 3), np.float32)
        if len(corners):
            with self._device.arena() as arena:
                buffer = arena.buffer(corners.nbytes)
                with self._device.canvas.recording():
                    self._record(self._recorder(), buffer, len(corners))
                self._device.read(buffer, corners)
        return self._classifier.placement.anchored(corners)

    def _recorder(self) -> Program:
        program = self._device.program(
            *self.shaders, defines=self._classifier.defines, varyings=("world_position",)
        )
        program.bind({**self._classifier.inputs, **self._inputs})
        return program

    def _slabs(self, triangles: int, start: int = 0) -> Iterator[dict[str, int]]:
        """As the arguments of a draw call."""
        for first, count in self._device.submitter.ranges(triangles, _SLAB_TRIANGLES):
            yield {"first": 3 * (start + first), "vertices": 3 * count}

    def _record_slabs(self, array: Any, buffer: moderngl.Buffer, triangles: int) -> None:
        for slab in self._slabs(triangles):
            array.transform(
                buffer, moderngl.TRIANGLES, **slab, buffer_offset=ROW_BYTES * slab["first"]
            )

    @abstractmethod
    def _draw(self, program: Program) -> None:
        """The draw calls."""

    @abstractmethod
    def _record(self, program: Program, buffer: moderngl.Buffer, triangles: int) -> None:
        """The same, into `buffer`."""


class VertexShaderMode(Mode):
    """A vertex shader traverses the pyramid, under draw commands that the GPU wrote."""

    shaders = ("marching_cubes/histopyramid.vert.glsl",)

    def __init__(self, classifier: Classifier, arena: Arena) -> None:
        super().__init__(classifier, arena)
        # A command for each slab that the grid could fill. Most draw nothing.
        most = min(MAX_CELL_TRIANGLES * _cells(classifier).length, MAX_SURFACE_TRIANGLES)
        # A software renderer rasterises one while it shades the next, so there they start small.
        small = min(most, _SMALL_SLABS * _SMALL_SLAB) if self._device.capabilities.software else 0
        later = [(small + first, count) for first, count in ranges(most - small, _SLAB_TRIANGLES)]
        slabs = [(*slab, 3) for slab in (*ranges(small, _SMALL_SLAB), *later)]
        self._commands = Commands(self._device, self._arena, classifier.pyramid, slabs)

    def build(self) -> None:
        self._classifier.sum_triangles()
        self._inputs = self._entry_points.build()
        self._commands.write()

    @functools.cached_property
    def _entry_points(self) -> EntryPoints:
        return EntryPoints(self._device, self._arena, self._classifier.pyramid)

    def count(self) -> int:
        return self._classifier.triangle_count()

    def _draw(self, program: Program) -> None:
        for number, _ in self._device.submitter.ranges(self._commands.count, 1):
            self._commands.draw(program.no_attributes, moderngl.TRIANGLES, number)

    def _record(self, program: Program, buffer: moderngl.Buffer, triangles: int) -> None:
        self._record_slabs(program.no_attributes, buffer, triangles)


class GeometryShaderMode(Mode):
    """Every cell is a point, which a geometry shader turns into up to five triangles."""

    shaders = ("marching_cubes/cells.vert.glsl", "marching_cubes/cells.geom.glsl")
    reads_every_word = True

    def count(self) -> int:
        # Counted as they are emitted, so this owes nothing to the pyramid and can check it.
        with self._device.canvas.without_rasterising(), self._device.primitives:
            self._draw(self._recorder())
        return self._device.primitives_drawn()

    def _draw(self, program: Program) -> None:
        for points in self._points(program):
            program.no_attributes.render(moderngl.POINTS, **points)

    def _record(self, program: Program, buffer: moderngl.Buffer, triangles: int) -> None:
        done = 0
        for points in self._points(program):
            with self._device.primitives:
                start = _TRIANGLE_BYTES * done
                program.no_attributes.transform(
                    buffer, moderngl.POINTS, **points, buffer_offset=start
                )
            if (done := done + self._device.primitives_drawn()) >= triangles:
                return

    def _points(self, program: Program) -> Iterator[dict[str, int]]:
        cells = _cells(self._classifier)
        for (width, height, depth), (x, y, z), _ in self._device.submitter.slabs(
            cells, _SLAB_CELLS
        ):
            program.bind({"first_slice": z})
            yield {"first": x + cells.size[0] * y, "vertices": width * height, "instances": depth}


class IndexedMode(Mode):
    """The mesh is extracted once for each change, which reads its counts back, and then drawn."""

    shaders = ("marching_cubes/indexed.vert.glsl",)

    def count(self) -> int:
        return sum(count for count, _ in self._parts)

    def upload(self, meshes: Sequence[Mesh]) -> None:
        """In place of `build`: draw these, such as filtered ones, in any colours that they have."""
        self._arena.release()
        whole = end_to_end(list(map(with_creases_split, meshes)))
        anchor = self._classifier.placement.anchor
        vertices = whole.vertices if anchor is None else whole.vertices - anchor
        arrays: list[Array] = [vertices.astype(np.float32, copy=False), whole.normals, whole.faces]
        self._buffers = [self._arena.buffer(array.nbytes) for array in arrays]
        for buffer, array in zip(self._buffers, arrays, strict=True):
            buffer.write(array.reshape(-1))
        self._parts = [(len(mesh.faces), mesh.color) for mesh in meshes]

    def draw(self, defines: Defines, inputs: Inputs) -> None:
        coloured = any(colour for _, colour in self._parts)
        super().draw({**defines, "COLOURED": 1} if coloured else defines, inputs)

    def build(self) -> None:
        self._arena.release()
        with self._device.arena() as scratch:
            parts = emitters(self._classifier, scratch)
            vertices, faces = sum(one.vertices for one in parts), sum(one.faces for one in parts)
            self._buffers = _emitted(parts[0], self._arena, vertices, faces)
            for part in parts[1:]:  # the last rows: a pass can write only from a buffer's start
                made = _emitted(part, scratch, part.vertices, part.faces)
                counts = (part.vertices, part.vertices, part.faces)
                rows = zip(self._buffers, made, counts, (vertices, vertices, faces), strict=True)
                for whole, own, count, total in rows:
                    start = ROW_BYTES * (total - count)
                    self._device.ctx.copy_buffer(whole, own, ROW_BYTES * count, 0, start)
        self._parts = [(faces, None)]

    def _draw(self, program: Program) -> None:
        with self._reading(program) as array:
            first = 0
            for count, colour in self._parts:
                program.bind({"part_colour": colour} if colour else {})
                for slab in self._slabs(count, first):
                    array.render(moderngl.TRIANGLES, **slab)
                first += count

    def _record(self, program: Program, buffer: moderngl.Buffer, triangles: int) -> None:
        with self._reading(program) as array:
            self._record_slabs(array, buffer, triangles)

    def _reading(self, program: Program) -> AbstractContextManager[moderngl.VertexArray]:
        positions, normals, faces = self._buffers
        return program.reading([(positions, "3f", "position"), (normals, "3f", "normal")], faces)


def _emitted(part: AnyEmitter, arena: Arena, vertices: int, faces: int) -> list[moderngl.Buffer]:
    """Its positions, normals and faces, in buffers with room for so many."""
    buffers = [arena.buffer(ROW_BYTES * (rows + 3)) for rows in (vertices, vertices, faces)]
    part.emit_vertices(0, part.vertices, {"positions": buffers[0], "normals": buffers[1]})
    part.emit_faces(0, part.faces, {"faces": buffers[2]})
    return buffers


def _cells(classifier: Classifier) -> Slab:
    x, y, z = classifier.size
    return Slab((x - 1, y - 1, z - 1))


_CLASSES: tuple[type[Mode], ...] = (VertexShaderMode, GeometryShaderMode, IndexedMode)
MODES = dict(zip(MODE_NAMES, _CLASSES, strict=True))
