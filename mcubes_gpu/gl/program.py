"""A linked program whose inputs are given by name."""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import moderngl
import numpy as np

from mcubes_gpu.core import InputError
from mcubes_gpu.gl.glsl import Code

Inputs = Mapping[str, Any]

_IMAGE_TYPES = range(0x904C, 0x906D)  # GL_IMAGE_1D to GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY
_STAGES = {"vert": "vertex_shader", "geom": "geometry_shader", "frag": "fragment_shader"}
_IMAGE_UNITS = 8  # on any device
_GL_INT = 0x1404


class Span(NamedTuple):
    """Part of a buffer, in bytes."""

    buffer: moderngl.Buffer
    offset: int
    size: int


class Program:
    """A compute shader, or the stages of a draw call."""

    def __init__(
        self, ctx: moderngl.Context, stages: Mapping[str, Code], varyings: Sequence[str] = ()
    ) -> None:
        self._ctx = ctx
        self.linked: Any
        try:
            if "comp" in stages:
                self.linked = ctx.compute_shader(stages["comp"].text)
            else:
                texts: Inputs = {_STAGES[stage]: code.text for stage, code in stages.items()}
                self.linked = ctx.program(**texts, varyings=tuple(varyings))
        except moderngl.Error as error:
            log = str(error)
            failed = (code for stage, code in stages.items() if _STAGES.get(stage, "") in log)
            raise InputError(next(failed, next(iter(stages.values()))).explain(log)) from None
        kinds = {name: getattr(self.linked[name], "gl_type", 0) for name in self.linked}
        self._images = {name for name, kind in kinds.items() if kind in _IMAGE_TYPES}
        for name in self._images:  # moderngl sets an image's unit only if it takes it for an int
            self.linked[name].gl_type = _GL_INT

    def bind(self, inputs: Inputs) -> None:
        """Set uniforms, and attach textures and buffers, passing over those that go unused."""
        # From the top down, which leaves a caller's own bindings alone.
        samplers, images = 0, _IMAGE_UNITS - 1
        blocks = self._ctx.info["GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS"] - 1
        for name, value in inputs.items():
            member = self.linked.get(name, None)
            if member is None:
                continue
            if isinstance(member, moderngl.StorageBlock):
                span = value if isinstance(value, Span) else Span(value, 0, value.size)
                span.buffer.bind_to_storage_buffer(blocks, offset=span.offset, size=span.size)
                member.binding, blocks = blocks, blocks - 1
            elif name in self._images:
                value.bind_to_image(images)
                member.value, images = images, images - 1
            elif isinstance(value, moderngl.Texture | moderngl.Texture3D):
                value.use(samplers)
                member.value, samplers = samplers, samplers + 1
            elif member.matrix:
                member.write(np.ascontiguousarray(value, dtype=np.float32))
            else:
                member.value = value

    @functools.cached_property
    def no_attributes(self) -> moderngl.VertexArray:
        """A vertex array for a shader that works from gl_VertexID alone."""
        return self._ctx.vertex_array(self.linked, [])

    @contextlib.contextmanager
    def reading(
        self, content: Sequence[Any], indices: moderngl.Buffer | None = None, index_size: int = 4
    ) -> Iterator[moderngl.VertexArray]:
        """A vertex array for one use. Attributes that the program has no use for are skipped."""
        array = self._ctx.vertex_array(self.linked, content, indices, index_size, skip_errors=True)
        try:
            yield array
        finally:
            array.release()

    def release(self) -> None:
        if "no_attributes" in vars(self):
            self.no_attributes.release()
        self.linked.release()
