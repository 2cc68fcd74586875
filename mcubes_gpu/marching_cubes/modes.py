"""The ways of getting a classified surface to the rasteriser."""

import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar, NamedTuple, cast

import moderngl
import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array, Floats
from mcubes_gpu.geometry import Mesh, is_painted
from mcubes_gpu.geometry.mesh import end_to_end
from mcubes_gpu.geometry.shading import vertex_colors, with_creases_split
from mcubes_gpu.gl import (
    Arena,
    Binding,
    Defines,
    GlState,
    Inputs,
    Material,
    MaterialProgram,
    Program,
    Replay,
    Slab,
)
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES, Classifier
from mcubes_gpu.marching_cubes.indexed import ROW_BYTES, AnyEmitter, emitters
from mcubes_gpu.marching_cubes.parts import Part
from mcubes_gpu.marching_cubes.table import MAX_CELL_TRIANGLES
from mcubes_gpu.parallel.outputs import EntryPoints, ranges
from mcubes_gpu.parallel.pyramid import Commands

_SHORT_DRAW = 1 << 14  # triangles
_TRIANGLE_BYTES = 3 * ROW_BYTES


class Shading(NamedTuple):
    """What becomes of the fragments."""

    fragment: str = "marching_cubes/shade.frag.glsl"
    defines: Defines = {}
    inputs: Inputs = {}
    depth_test: bool = True
    blending: GlState = {}
    material: Material | None = None  # in place of `fragment`


class Mode(ABC):
    shaders: ClassVar[tuple[str, ...]]  # the stages before the fragment shader
    reads_every_word: ClassVar[bool] = False

    def __init__(self, classifier: Classifier, arena: Arena) -> None:
        self._classifier, self._device = classifier, classifier.device
        self._arena = arena.part()  # for what `build` makes
        self._inputs: Inputs = {}
        self._bound: tuple[object, Program, Binding] | None = None  # for the last draw
        self.parts: list[Part] = []  # finished meshes, if it draws those
        self.anchor: Floats | None = classifier.placement.anchor  # that its vertices count from

    def build(self) -> None:  # noqa: B027
        """Do what this mode needs between the sign words and the draw call."""

    def draw(self, shading: Shading, parts: Sequence[Part] | None = None) -> None:
        """Draw into the bound framebuffer: everything, or some of its `parts`."""
        self._draw(self._program(shading))

    def _program(self, shading: Shading) -> Program:
        """The program for that shading, with its inputs set."""
        classifier, material = self._classifier, shading.material
        fragment = shading.fragment if material is None else material.shader
        key = (fragment, shading.defines, classifier.layout, self._device.programs.released)
        if self._bound is None or self._bound[0] != key:
            program = self._linked(shading)
            self._bound = (
                key,
                program,
                Binding(program.slots, {**classifier.inputs, **self._inputs}),
            )
        _, program, binding = self._bound
        if material is not None:
            cast(MaterialProgram, program).set_uniforms(material.uniforms)
        binding.update(classifier.threshold)
        binding.update(shading.inputs)
        binding.apply()
        return program

    def _linked(self, shading: Shading) -> Program:
        defines = {**self._classifier.defines, **shading.defines}
        if shading.material is not None:
            return self._device.program_with(
                shading.material.shader, *self.shaders, defines=defines
            )
        return self._device.program(*self.shaders, shading.fragment, defines=defines)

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
        return corners if self.anchor is None else corners + self.anchor

    def _recorder(self) -> Program:
        program = self._device.program(
            *self.shaders, defines=self._classifier.defines, varyings=("world_position",)
        )
        program.bind({**self._classifier.inputs, **self._inputs})
        return program

    def _slabs(self, triangles: int, start: int = 0) -> Iterator[dict[str, int]]:
        """As the arguments of a draw call."""
        for first, count in self._device.submitter.ranges(
            triangles, self._device.sizes.draw_triangles
        ):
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
        sizes = self._device.sizes
        early = min(most, sizes.short_draws * _SHORT_DRAW)
        short = ranges(early, _SHORT_DRAW)
        later = [(early + first, n) for first, n in ranges(most - early, sizes.draw_triangles)]
        slabs = [(*slab, 3) for slab in (*short, *later)]
        self._commands = Commands(self._device, self._arena, classifier.pyramid, slabs)
        self._short_draws, self._preparing = len(short), Replay(self._device)

    def build(self) -> None:
        self._classifier.sum_triangles()
        self._preparing.run(None, self._prepare)

    def _prepare(self) -> None:
        self._inputs = self._entry_points.build()
        self._commands.write()

    @functools.cached_property
    def _entry_points(self) -> EntryPoints:
        return EntryPoints(self._device, self._arena, self._classifier.pyramid)

    def count(self) -> int:
        return self._classifier.triangle_count()

    def _draw(self, program: Program) -> None:
        commands, array, short = self._commands, program.no_attributes, self._short_draws
        for number in range(short):
            commands.draw(array, moderngl.TRIANGLES, number)
            if number + 1 < commands.count:
                self._device.submitter.submit()
        if commands.count > short:
            commands.draw(array, moderngl.TRIANGLES, short, commands.count - short)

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
            cells, self._device.sizes.draw_cells
        ):
            program.bind({"first_slice": z})
            yield {"first": x + cells.size[0] * y, "vertices": width * height, "instances": depth}


class IndexedMode(Mode):
    """The mesh is extracted once for each change, which reads its counts back, and then drawn."""

    shaders = ("marching_cubes/indexed.vert.glsl",)

    def count(self) -> int:
        return self._triangles

    def upload(self, meshes: Sequence[Mesh]) -> None:
        """In place of `build`: draw these, such as filtered ones, in any colours that they have."""
        self._arena.release()
        shaded = list(map(with_creases_split, meshes))
        whole = end_to_end([Mesh(mesh.vertices, mesh.faces, mesh.normals) for mesh in shaded])
        is_far = whole.vertices.dtype == np.float64
        self.anchor = self._classifier.source.grid.origin if is_far else None
        vertices = whole.vertices if self.anchor is None else whole.vertices - self.anchor
        arrays: list[Array] = [vertices.astype(np.float32, copy=False), whole.normals, whole.faces]
        if any(map(is_painted, meshes)):
            arrays.append(np.concatenate(list(map(vertex_colors, shaded))))
        self.buffers = [self._arena.buffer(array.nbytes) for array in arrays]
        for buffer, array in zip(self.buffers, arrays, strict=True):
            buffer.write(array.reshape(-1))
        firsts = itertools.accumulate((len(mesh.faces) for mesh in meshes), initial=0)
        self.parts, self._triangles = list(map(Part, meshes, firsts)), len(whole.faces)

    def draw(self, shading: Shading, parts: Sequence[Part] | None = None) -> None:
        if self.buffers[3:]:
            shading = shading._replace(defines={**shading.defines, "PAINTED": 1})
        self._draw(self._program(shading), parts)

    def build(self) -> None:
        self._arena.release()
        with self._device.arena() as scratch:
            parts = emitters(self._classifier, scratch)
            vertices, faces = sum(one.vertices for one in parts), sum(one.faces for one in parts)
            self.buffers = _emitted(parts[0], self._arena, vertices, faces)
            for part in parts[1:]:  # the last rows: a pass can write only from a buffer's start
                made = _emitted(part, scratch, part.vertices, part.faces)
                counts = (part.vertices, part.vertices, part.faces)
                rows = zip(self.buffers, made, counts, (vertices, vertices, faces), strict=True)
                for whole, own, count, total in rows:
                    start = ROW_BYTES * (total - count)
                    self._device.copy_buffer(own, whole, ROW_BYTES * count, start)
        self.parts, self._triangles, self.anchor = [], faces, self._classifier.placement.anchor
        self.vertex_count = vertices

    def _draw(self, program: Program, parts: Sequence[Part] | None = None) -> None:
        spans = [(part.triangles, part.first) for part in parts or ()] or [(self._triangles, 0)]
        with self._reading(program) as array:
            for span in spans:
                for slab in self._slabs(*span):
                    array.render(moderngl.TRIANGLES, **slab)

    def _record(self, program: Program, buffer: moderngl.Buffer, triangles: int) -> None:
        with self._reading(program) as array:
            self._record_slabs(array, buffer, triangles)

    def _reading(self, program: Program) -> AbstractContextManager[moderngl.VertexArray]:
        positions, normals, faces, *paints = self.buffers
        content = [(positions, "3f", "mc_position"), (normals, "3f", "mc_normal")]
        return program.reading(content + [(one, "4f1", "own_paint") for one in paints], faces)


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
