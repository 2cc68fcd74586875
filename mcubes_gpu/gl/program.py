"""A linked program whose inputs are given by name."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import moderngl
import numpy as np

from mcubes_gpu.errors import InputError
from mcubes_gpu.gl.glsl import Code

Inputs = Mapping[str, Any]

_STAGES = {"vert": "vertex_shader", "geom": "geometry_shader", "frag": "fragment_shader"}
# moderngl can neither set nor read an image's unit, so the declaration gives it.
_IMAGE = re.compile(r"binding = (\d+)[^;]*image[23]D (\w+);")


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
        self._image_units = {
            name: int(unit) for code in stages.values() for unit, name in _IMAGE.findall(code.text)
        }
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

    def bind(self, inputs: Inputs) -> None:
        """Set uniforms, and attach textures and buffers, passing over those that go unused."""
        samplers = blocks = 0
        for name, value in inputs.items():
            member = self.linked.get(name, None)
            if member is None:
                continue
            if isinstance(member, moderngl.StorageBlock):
                span = value if isinstance(value, Span) else Span(value, 0, value.size)
                span.buffer.bind_to_storage_buffer(blocks, offset=span.offset, size=span.size)
                member.binding, blocks = blocks, blocks + 1
            elif name in self._image_units:
                value.bind_to_image(self._image_units[name])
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

    def release(self) -> None:
        if "no_attributes" in vars(self):
            self.no_attributes.release()
        self.linked.release()
