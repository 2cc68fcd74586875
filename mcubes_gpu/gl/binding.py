"""A program's inputs, looked up and packed once, so that setting them again takes few calls."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import moderngl
import numpy as np

from mcubes_gpu.gl import raw
from mcubes_gpu.gl.raw import Raw

Inputs = Mapping[str, Any]


class Span(NamedTuple):
    """Part of a buffer, in bytes."""

    buffer: moderngl.Buffer
    offset: int
    size: int


class Slot(ABC):
    """One input of a program."""

    held: object = None  # what OpenGL is known to have. Units are shared, so only a uniform knows.

    def packed(self, value: Any) -> Any:
        """The value in the form that `set` takes."""
        return value

    @abstractmethod
    def set(self, packed: Any) -> None: ...


class UniformSlot(Slot):
    def __init__(self, uniform: Any) -> None:
        self._uniform, self._pack = uniform, struct.Struct(uniform.fmt).pack
        self._is_single = not uniform.matrix and uniform.array_length == 1
        self._is_vector = uniform.dimension > 1

    def packed(self, value: Any) -> bytes:
        if self._is_single:
            return self._pack(*value) if self._is_vector else self._pack(value)
        if self._uniform.matrix:
            return np.asarray(value, np.float32).tobytes()
        return b"".join(self._pack(*one) if self._is_vector else self._pack(one) for one in value)

    def set(self, packed: bytes) -> None:
        self._uniform.write(packed)
        self.held = packed


class SamplerSlot(Slot):
    def __init__(self, gl: Raw, unit: int) -> None:
        self._gl, self._unit = gl, unit

    def set(self, packed: moderngl.Texture | moderngl.Texture3D | moderngl.Sampler) -> None:
        self._gl.BindSampler(self._unit, 0)  # a caller's would override the texture's filter
        packed.use(self._unit)


class ImageSlot(Slot):
    def __init__(self, unit: int) -> None:
        self._unit = unit

    def set(self, packed: moderngl.Texture | moderngl.Texture3D) -> None:
        packed.bind_to_image(self._unit, format=raw.R32UI if packed.components == 1 else 0)


class BlockSlot(Slot):
    def __init__(self, binding: int) -> None:
        self._binding = binding

    def packed(self, value: moderngl.Buffer | Span) -> Span:
        return value if isinstance(value, Span) else Span(value, 0, value.size)

    def set(self, packed: Span) -> None:
        packed.buffer.bind_to_storage_buffer(self._binding, packed.offset, packed.size)


class Binding:
    """Values for a program's slots. Inputs that the program has no use for are passed over."""

    def __init__(self, slots: Mapping[str, Slot], inputs: Inputs) -> None:
        self._slots = slots
        self._values: dict[Slot, Any] = {}
        self.update(inputs)

    def update(self, inputs: Inputs) -> None:
        """Add inputs, or give them new values."""
        slots, values = self._slots, self._values
        for name in slots.keys() & inputs.keys():
            slot = slots[name]
            values[slot] = slot.packed(inputs[name])

    def apply(self) -> None:
        """Set the uniforms, and attach the textures and buffers."""
        for slot, value in self._values.items():
            if slot.held != value:
                slot.set(value)
