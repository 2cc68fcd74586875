"""A program's inputs, looked up and packed once, so that setting them again takes few calls."""

import struct
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import moderngl
import numpy as np

from mcubes_gpu.gl import raw
from mcubes_gpu.gl.raw import Raw

Inputs = Mapping[str, Any]
_Calls = list[Callable[[], None]]


class Span(NamedTuple):
    """A range of a buffer, in bytes."""

    buffer: moderngl.Buffer
    offset: int
    size: int


class UniformSlot:
    """A uniform and its last value, so that it is written only when that changes."""

    def __init__(self, uniform: Any) -> None:
        self.write, self.pack = uniform.write, _packer(uniform)
        self.last = b""


def _packer(uniform: Any) -> Callable[[Any], bytes]:
    if uniform.matrix:
        return lambda matrix: np.asarray(matrix, np.float32).tobytes()
    pack = struct.Struct(uniform.fmt).pack
    one: Callable[[Any], bytes] = pack if uniform.dimension == 1 else lambda parts: pack(*parts)
    return one if uniform.array_length == 1 else lambda elements: b"".join(map(one, elements))


def sampler_calls(gl: Raw, unit: int, texture: moderngl.Texture) -> _Calls:
    unbind = partial(gl.BindSampler, unit, 0)  # a caller's sampler would override the filter
    return [unbind, partial(texture.use, unit)]


def image_calls(unit: int, texture: moderngl.Texture | moderngl.Texture3D) -> _Calls:
    as_uints = raw.R32UI if texture.components == 1 else 0
    return [partial(texture.bind_to_image, unit, True, True, 0, as_uints)]


def block_calls(binding: int, given: moderngl.Buffer | Span) -> _Calls:
    buffer, offset, size = given if isinstance(given, Span) else (given, 0, given.size)
    return [partial(buffer.bind_to_storage_buffer, binding, offset, size)]


# Programs share units, so a texture or a buffer is bound again at each use, by its slot's calls.
Slot = UniformSlot | Callable[[Any], _Calls]


class Binding:
    """Values for a program's slots. Inputs that the program does not use are ignored."""

    def __init__(self, slots: Mapping[str, Slot], inputs: Inputs) -> None:
        self._slots = slots
        self._uniforms: dict[UniformSlot, bytes] = {}
        self._attachments: dict[str, _Calls] = {}
        self.update(inputs)

    def update(self, inputs: Inputs) -> None:
        for name in self._slots.keys() & inputs.keys():
            if isinstance(slot := self._slots[name], UniformSlot):
                self._uniforms[slot] = slot.pack(inputs[name])
            else:
                self._attachments[name] = slot(inputs[name])

    def apply(self) -> None:
        for slot, value in self._uniforms.items():
            if slot.last != value:
                slot.write(value)
                slot.last = value
        for calls in self._attachments.values():
            for call in calls:
                call()
