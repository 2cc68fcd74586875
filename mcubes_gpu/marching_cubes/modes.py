"""The three modes, which are the ways of getting a classified surface to the rasteriser."""

import functools
from collections.abc import Iterator
from typing import ClassVar

import moderngl

from mcubes_gpu.gl import Arena, Binding, Defines, Inputs, Program, Replay, Slab
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.marching_cubes.classifier import MAX_SURFACE_TRIANGLES, Classifier
from mcubes_gpu.marching_cubes.indexed import ROW_BYTES, AnyEmitter, emitters
from mcubes_gpu.marching_cubes.table import MAX_CELL_TRIANGLES
from mcubes_gpu.marching_cubes.triangles import (
    IndexedTriangles,
    Shading,
    Triangles,
    set_material_uniforms,
)
from mcubes_gpu.parallel.outputs import EntryPoints, ranges
from mcubes_gpu.parallel.pyramid import Commands

_SHORT_DRAW = 1 << 14  # triangles in each of the first draws, so that rasterising starts early


class Mode(Triangles):
    reads_every_word: ClassVar[bool] = False  # if so, no words far from the surface are skipped

    def __init__(self, classifier: Classifier, arena: Arena) -> None:
        super().__init__(classifier.device)
        self._classifier, self.anchor = classifier, classifier.placement.anchor
        self._arena = arena.part()  # holds what `build` makes

    def build(self) -> None:
        """Run the passes that this mode needs between classification and the draw call."""


class _DirectMode(Mode):
    """A mode whose shaders make the triangles while drawing them, straight from the sign words."""

    _inputs: Inputs = {}
    _bound: tuple[object, Program, Binding] | None = None  # kept from the last draw

    def _bound_program(self, shading: Shading, inputs: Inputs) -> Program:
        classifier, material = self._classifier, shading.material
        fragment = shading.fragment if material is None else material.shader
        scene = shading.painting and shading.painting.code
        key = (fragment, scene, shading.defines, classifier.layout, self.device.programs.released)
        if self._bound is None or self._bound[0] != key:
            program = self._linked(shading, classifier.defines)
            binding = Binding(program.slots, {**classifier.inputs, **self._inputs})
            self._bound = key, program, binding
        _, program, binding = self._bound
        set_material_uniforms(program, shading)
        binding.update(classifier.threshold)
        binding.update(inputs)
        binding.apply()
        return program

    def _recorder(self, defines: Defines = {}) -> Program:
        program = super()._recorder(self._classifier.defines)
        program.bind({**self._classifier.inputs, **self._inputs})
        return program


class VertexShaderMode(_DirectMode):
    """A vertex shader traverses the pyramid, under draw commands that the GPU wrote."""

    shaders = ("marching_cubes/histopyramid.vert.glsl",)

    def __init__(self, classifier: Classifier, arena: Arena) -> None:
        super().__init__(classifier, arena)
        # There is a command for each slab that the grid could fill, and most draw nothing.
        most = min(MAX_CELL_TRIANGLES * _cells(classifier).length, MAX_SURFACE_TRIANGLES)
        sizes = self.device.sizes
        early = min(most, sizes.short_draws * _SHORT_DRAW)
        short = ranges(early, _SHORT_DRAW)
        later = [(early + first, n) for first, n in ranges(most - early, sizes.draw_triangles)]
        slabs = [(*slab, 3) for slab in (*short, *later)]
        self._commands = Commands(self.device, self._arena, classifier.pyramid, slabs)
        self._short_draws, self._preparing = len(short), Replay(self.device)

    def build(self) -> None:
        self._classifier.sum_triangles()
        self._preparing.run(None, self._prepare)

    def _prepare(self) -> None:
        self._inputs = self._entry_points.build()
        self._commands.write()

    @functools.cached_property
    def _entry_points(self) -> EntryPoints:
        return EntryPoints(self.device, self._arena, self._classifier.pyramid)

    def count(self) -> int:
        return self._classifier.triangle_count()

    def _draw(self, program: Program) -> None:
        commands, array, short = self._commands, program.no_attributes, self._short_draws
        for number in range(short):
            commands.draw(array, moderngl.TRIANGLES, number)
            if number + 1 < commands.count:
                self.device.submitter.submit()
        if commands.count > short:
            commands.draw(array, moderngl.TRIANGLES, short, commands.count - short)


class GeometryShaderMode(_DirectMode):
    """Every cell is a point, which a geometry shader turns into up to five triangles."""

    shaders = ("marching_cubes/cells.vert.glsl", "marching_cubes/cells.geom.glsl")
    reads_every_word = True

    def count(self) -> int:
        # The triangles are counted as they are emitted, so the count can check the pyramid's.
        with self.device.canvas.without_rasterising(), self.device.primitives:
            self._draw(self._recorder())
        return self.device.primitives_drawn()

    def _draw(self, program: Program) -> None:
        for points in self._points(program):
            program.no_attributes.render(moderngl.POINTS, **points)

    def _record(self, program: Program, buffer: moderngl.Buffer, triangles: int) -> None:
        array, done = program.no_attributes, 0
        for points in self._points(program):
            start = 3 * ROW_BYTES * done
            with self.device.primitives:
                array.transform(buffer, moderngl.POINTS, **points, buffer_offset=start)
            if (done := done + self.device.primitives_drawn()) >= triangles:
                return

    def _points(self, program: Program) -> Iterator[dict[str, int]]:
        cells, at_once = _cells(self._classifier), self.device.sizes.draw_cells
        for (width, height, depth), (x, y, z), _ in self.device.submitter.slabs(cells, at_once):
            program.bind({"first_slice": z})
            yield {"first": x + cells.size[0] * y, "vertices": width * height, "instances": depth}


class IndexedMode(Mode, IndexedTriangles):
    """The mesh is extracted once for each change, which reads its counts back, and then drawn."""

    def build(self) -> None:
        self._arena.release()
        with self.device.arena() as scratch:
            parts = emitters(self._classifier, scratch)
            vertices, faces = sum(one.vertices for one in parts), sum(one.faces for one in parts)
            self.buffers = _emitted(parts[0], self._arena, vertices, faces)
            for part in parts[1:]:  # copied to the end, as a pass writes from a buffer's start
                made = _emitted(part, scratch, part.vertices, part.faces)
                counts = (part.vertices, part.vertices, part.faces)
                rows = zip(self.buffers, made, counts, (vertices, vertices, faces), strict=True)
                for whole, own, count, total in rows:
                    start = ROW_BYTES * (total - count)
                    self.device.copy_buffer(own, whole, ROW_BYTES * count, start)
        self.spans, self.vertex_count = [(faces, 0)], vertices


def _emitted(part: AnyEmitter, arena: Arena, vertices: int, faces: int) -> list[moderngl.Buffer]:
    """Emit positions, normals and faces into new buffers with room for so many rows."""
    buffers = [arena.buffer(ROW_BYTES * (rows + 3)) for rows in (vertices, vertices, faces)]
    part.emit_vertices(0, part.vertices, {"positions": buffers[0], "normals": buffers[1]})
    part.emit_faces(0, part.faces, {"faces": buffers[2]})
    return buffers


def _cells(classifier: Classifier) -> Slab:
    x, y, z = classifier.size
    return Slab((x - 1, y - 1, z - 1))


_CLASSES: tuple[type[Mode], ...] = (VertexShaderMode, GeometryShaderMode, IndexedMode)
MODES = dict(zip(MODE_NAMES, _CLASSES, strict=True))
