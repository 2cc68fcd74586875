"""The ways of getting a classified surface to the rasteriser."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array, Mesh
from mcubes_gpu.gl import Inputs, Program, Span
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.marching_cubes.classifier import Classifier
from mcubes_gpu.marching_cubes.indexed import ROW_BYTES, Emitter
from mcubes_gpu.parallel.outputs import RANGE, EntryPoints, ranges


class Mode(ABC):
    shaders: ClassVar[tuple[str, ...]]  # the stages before the fragment shader

    def __init__(self, classifier: Classifier) -> None:
        self._classifier, self._device = classifier, classifier.device
        self.arena = self._device.arena()  # for what `build` makes
        self._inputs: Inputs = {}

    def build(self) -> None:  # noqa: B027
        """Do what this mode needs between the sign words and the draw call."""

    def draw(self, defines: Mapping[str, int], inputs: Inputs) -> None:
        """Draw into the bound framebuffer."""
        program = self._device.program(
            *self.shaders,
            "marching_cubes/shade.frag.glsl",
            defines={**self._classifier.defines, **defines},
        )
        program.bind({**self._classifier.inputs, **self._inputs, **inputs})
        self._issue(program)

    @abstractmethod
    def count(self) -> int:
        """Read back how many triangles this mode draws."""

    def triangles(self) -> NDArray[np.floating[Any]]:
        """Read back what this mode's shaders emit, by transform feedback."""
        corners = np.empty((self.count(), 3, 3), np.float32)
        if len(corners):
            with self._device.arena() as arena, self._device.without_rasterising():
                buffer = arena.buffer(corners.nbytes)
                self._issue(self._recorder(), buffer)
                buffer.read_into(corners, corners.nbytes)
        return self._classifier.placement.anchored(corners)

    def _recorder(self) -> Program:
        program = self._device.program(
            *self.shaders, defines=self._classifier.defines, varyings=("world_position",)
        )
        program.bind({**self._classifier.inputs, **self._inputs})
        return program

    @abstractmethod
    def _issue(self, program: Program, feedback: moderngl.Buffer | None = None) -> None:
        """The draw call. With `feedback`, what it emits goes there."""


class VertexShaderMode(Mode):
    """A vertex shader traverses the pyramid, under a draw command that the GPU wrote."""

    shaders = ("marching_cubes/histopyramid.vert.glsl",)

    def build(self) -> None:
        self._classifier.sum_triangles()
        self._inputs = self._entry_points.build()

    @functools.cached_property
    def _entry_points(self) -> EntryPoints:
        return EntryPoints(self._device, self.arena, self._classifier.pyramid)

    def count(self) -> int:
        return self._classifier.triangle_count()

    def _issue(self, program: Program, feedback: moderngl.Buffer | None = None) -> None:
        array = program.no_attributes
        if feedback is None:
            array.render_indirect(self._classifier.pyramid.command, moderngl.TRIANGLES, count=1)
        else:
            array.transform(feedback, moderngl.TRIANGLES, vertices=3 * self.count())


class GeometryShaderMode(Mode):
    """Every cell is a point, which a geometry shader turns into up to five triangles."""

    shaders = ("marching_cubes/cells.vert.glsl", "marching_cubes/cells.geom.glsl")

    def count(self) -> int:
        # Counted as they are emitted, so this owes nothing to the pyramid and can check it.
        with self._device.without_rasterising(), self._device.primitives as query:
            self._issue(self._recorder())
        return int(query.primitives)

    def _issue(self, program: Program, feedback: moderngl.Buffer | None = None) -> None:
        _draw(program.no_attributes, feedback, moderngl.POINTS, **self._points())

    def _points(self) -> dict[str, int]:
        x, y, z = (count - 1 for count in self._classifier.size)
        return {"vertices": x * y, "instances": z}


class IndexedMode(Mode):
    """The mesh is extracted once for each change, which reads its counts back, and then drawn."""

    shaders = ("marching_cubes/indexed.vert.glsl",)

    def count(self) -> int:
        return self._count

    def upload(self, mesh: Mesh) -> None:
        """In place of `build`: draw this mesh, such as a filtered one."""
        self.arena.release()
        anchor = self._classifier.placement.anchor
        vertices = mesh.vertices if anchor is None else (mesh.vertices - anchor).astype(np.float32)
        arrays: list[Array] = [vertices, mesh.normals, mesh.faces]
        self._buffers = [self.arena.buffer(array.nbytes) for array in arrays]
        for buffer, array in zip(self._buffers, arrays, strict=True):
            buffer.write(array.reshape(-1))
        self._count = len(mesh.faces)

    def build(self) -> None:
        self.arena.release()
        with self._device.arena() as scratch:
            emitter = Emitter(self._classifier, scratch)
            counts = (emitter.vertices, emitter.vertices, emitter.faces)
            self._buffers = [self.arena.buffer(ROW_BYTES * (count + 3)) for count in counts]
            positions, normals, faces = self._buffers

            def span(buffer: moderngl.Buffer, first: int, count: int) -> Span:
                return Span(buffer, ROW_BYTES * first, ROW_BYTES * (count + -count % 4))

            limit = self._device.capabilities.storage_bytes // ROW_BYTES // RANGE * RANGE
            for part in ranges(emitter.vertices, limit):
                targets = {"Positions": span(positions, *part), "Normals": span(normals, *part)}
                emitter.emit_vertices(*part, targets)
            for part in ranges(emitter.faces, limit):
                emitter.emit_faces(*part, {"Faces": span(faces, *part)})
        self._count = emitter.faces

    def _issue(self, program: Program, feedback: moderngl.Buffer | None = None) -> None:
        positions, normals, faces = self._buffers
        attributes = [(positions, "3f", "position"), (normals, "3f", "normal")]
        with program.reading(attributes, faces) as array:
            _draw(array, feedback, moderngl.TRIANGLES, vertices=3 * self._count)


def _draw(array: Any, feedback: moderngl.Buffer | None, primitive: int, **counts: int) -> None:
    if feedback is None:
        array.render(primitive, **counts)
    else:
        array.transform(feedback, primitive, **counts)


_CLASSES: tuple[type[Mode], ...] = (VertexShaderMode, GeometryShaderMode, IndexedMode)
MODES = dict(zip(MODE_NAMES, _CLASSES, strict=True))
