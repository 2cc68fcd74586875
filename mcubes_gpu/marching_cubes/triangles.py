"""Triangles on the GPU: drawing them, and reading them back."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, NamedTuple, cast

import moderngl
import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Floats
from mcubes_gpu.gl import (
    Defines,
    Device,
    GlState,
    Inputs,
    Material,
    MaterialProgram,
    Painting,
    Program,
)
from mcubes_gpu.marching_cubes.indexed import ROW_BYTES
from mcubes_gpu.marching_cubes.transforms import transforms


class Shading(NamedTuple):
    fragment: str = "marching_cubes/shade.frag.glsl"
    defines: Defines = {}
    inputs: Inputs = {}
    depth_test: bool = True
    blending: GlState = {}
    material: Material | None = None  # a caller's own shader, which replaces `fragment`
    painting: Painting | None = None  # a scene's own colours

    def painted(self, painting: Painting | None) -> "Shading":
        if painting is None:
            return self
        defines = {**self.defines, **painting.defines, "PAINTED": 1, "SCENE_COLORS": 1}
        return self._replace(defines=defines, painting=painting)


class Triangles(ABC):
    shaders: ClassVar[tuple[str, ...]]  # the stages before the fragment shader

    def __init__(self, device: Device) -> None:
        self.device = device
        self.anchor: Floats | None = None  # the origin of the vertices, if float32 needs a near one

    def draw(
        self, view: Floats, projection: Floats, shading: Shading, model: Floats | None = None
    ) -> None:
        """Draw into the bound framebuffer. The matrices multiply row vectors, as pyrr's do."""
        matrices, mirrored = transforms(view, projection, model, self.anchor)
        flags = moderngl.DEPTH_TEST if shading.depth_test else moderngl.NOTHING
        inputs = {**shading.inputs, **matrices}
        if shading.painting is not None:
            inputs |= shading.painting.inputs(self.anchor)
        with self.device.canvas.bound(flags, mirrored, shading.blending):
            self._draw(self._bound_program(shading, inputs))

    @abstractmethod
    def count(self) -> int:
        """Return the number of triangles, which may wait for the GPU."""

    def triangles(self) -> NDArray[np.floating[Any]]:
        """Read back the (F, 3, 3) corners that the shaders emit, by transform feedback."""
        corners = np.empty((self.count(), 3, 3), np.float32)
        if len(corners):
            with self.device.arena() as arena:
                buffer = arena.buffer(corners.nbytes)
                with self.device.canvas.recording():
                    self._record(self._recorder(), buffer, len(corners))
                self.device.read(buffer, corners)
        return corners if self.anchor is None else corners + self.anchor

    @abstractmethod
    def _draw(self, program: Program) -> None: ...

    def _record(self, program: Program, buffer: moderngl.Buffer, triangles: int) -> None:
        """Issue the draw calls with transform feedback into `buffer`."""
        with self._reading(program) as array:
            for slab in self._slabs(triangles):
                offset = ROW_BYTES * slab["first"]
                array.transform(buffer, moderngl.TRIANGLES, **slab, buffer_offset=offset)

    def _reading(self, program: Program) -> AbstractContextManager[moderngl.VertexArray]:
        return nullcontext(program.no_attributes)

    def _bound_program(self, shading: Shading, inputs: Inputs) -> Program:
        program = self._linked(shading, {})
        set_material_uniforms(program, shading)
        program.bind(inputs)
        return program

    def _linked(self, shading: Shading, own_defines: Defines) -> Program:
        defines, material = {**own_defines, **shading.defines}, shading.material
        if material is not None:
            return self.device.program_with(material.shader, *self.shaders, defines=defines)
        files = (*self.shaders, shading.fragment)
        if shading.painting is not None:
            return self.device.program_painted(shading.painting.code, *files, defines=defines)
        return self.device.program(*files, defines=defines)

    def _recorder(self, defines: Defines = {}) -> Program:
        return self.device.program(*self.shaders, defines=defines, varyings=("world_position",))

    def _slabs(self, triangles: int, start: int = 0) -> Iterator[dict[str, int]]:
        """Cut a range of triangles into slabs, each as the arguments of a draw call."""
        at_once = self.device.sizes.draw_triangles
        for first, count in self.device.submitter.ranges(triangles, at_once):
            yield {"first": 3 * (start + first), "vertices": 3 * count}


class IndexedTriangles(Triangles):
    shaders = ("marching_cubes/indexed.vert.glsl",)
    buffers: list[moderngl.Buffer]  # positions, normals, faces, and perhaps the vertices' colours
    spans: Sequence[tuple[int, int]]  # the ranges of faces that are drawn: (count, first)

    def count(self) -> int:
        return sum(count for count, _ in self.spans)

    def _draw(self, program: Program) -> None:
        with self._reading(program) as array:
            for span in self.spans:
                for slab in self._slabs(*span):
                    array.render(moderngl.TRIANGLES, **slab)

    def _reading(self, program: Program) -> AbstractContextManager[moderngl.VertexArray]:
        positions, normals, faces, *colors = self.buffers
        content = [(positions, "3f", "mc_position"), (normals, "3f", "mc_normal")]
        return program.reading(content + [(one, "4f1", "own_paint") for one in colors], faces)


def set_material_uniforms(program: Program, shading: Shading) -> None:
    if shading.material is not None:
        cast(MaterialProgram, program).set_uniforms(shading.material.uniforms)
