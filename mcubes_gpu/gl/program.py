"""Programs, whose inputs are given by name."""

import contextlib
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import moderngl

from mcubes_gpu.core import InputError, some_of
from mcubes_gpu.gl import raw
from mcubes_gpu.gl.binding import (
    Binding,
    Inputs,
    Slot,
    UniformSlot,
    block_calls,
    image_calls,
    sampler_calls,
)
from mcubes_gpu.gl.glsl import Code
from mcubes_gpu.gl.raw import Raw

T = TypeVar("T")

# Textures, images and storage blocks are bound from the top down, away from a caller's own.
SCRATCH_UNIT = 79  # the last texture unit that every device has
_SAMPLER_TYPES = (0x8B5E, 0x8B5F, 0x8DD2, 0x8DD3, 0x8DCB)  # 2D and 3D: float, uint and int
_IMAGE_TYPES = range(0x904C, 0x906D)  # GL_IMAGE_1D to GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY
_OPAQUE_TYPES = {  # every type of sampler and image
    *(*range(0x8B5D, 0x8B65), *range(0x8DC0, 0x8DC6), *range(0x8DC9, 0x8DD9)),
    *(*range(0x900C, 0x9010), *range(0x9108, 0x910E), *_IMAGE_TYPES),
}
_STAGES = {"vert": "vertex_shader", "geom": "geometry_shader", "frag": "fragment_shader"}
_MAX_PROGRAMS = 128


class Program:
    def __init__(
        self, ctx: moderngl.Context, gl: Raw, stages: Mapping[str, Code], varyings: Sequence[str]
    ) -> None:
        self._ctx, self._gl = ctx, gl
        self.linked = _link(ctx, stages, varyings)
        self.name: int = self.linked.glo
        members = self._own_members()
        # Give each sampler its own unit now: two types of sampler on unit 0 are an error.
        kinds = {name: getattr(member, "gl_type", 0) for name, member in members.items()}
        samplers = [name for name, kind in kinds.items() if kind in _SAMPLER_TYPES]
        images = [name for name, kind in kinds.items() if kind in _IMAGE_TYPES]
        blocks = [name for name in members if isinstance(members[name], moderngl.StorageBlock)]
        self.samplers = _top_down(samplers, lambda: SCRATCH_UNIT)
        self.images = _top_down(images, lambda: gl.integers(raw.MAX_IMAGE_UNITS)[0])
        self.blocks = _top_down(blocks, lambda: ctx.info["GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS"])
        for name, unit in (self.samplers | self.images).items():
            set_unit(members[name], unit)
        for name, binding in self.blocks.items():
            members[name].binding = binding
        uniforms = [name for name in members if isinstance(members[name], moderngl.Uniform)]
        self.slots: dict[str, Slot] = {
            **{name: UniformSlot(members[name]) for name in uniforms},
            **{name: partial(sampler_calls, gl, unit) for name, unit in self.samplers.items()},
            **{name: partial(image_calls, unit) for name, unit in self.images.items()},
            **{name: partial(block_calls, binding) for name, binding in self.blocks.items()},
        }
        self._arrays: dict[Hashable, moderngl.VertexArray] = {}

    def bind(self, inputs: Inputs) -> None:
        """Set uniforms, and attach textures and buffers. Unused inputs are ignored."""
        Binding(self.slots, inputs).apply()

    @property
    def no_attributes(self) -> moderngl.VertexArray:
        """A vertex array for a shader that works from gl_VertexID alone."""
        return self.cached_array()

    def cached_array(
        self, *content: tuple[moderngl.Buffer, *tuple[str, ...]]
    ) -> moderngl.VertexArray:
        """Return a vertex array for buffers that last as long as the program."""
        if content not in self._arrays:
            self._arrays[content] = self._ctx.vertex_array(self.linked, list(content))
        return self._arrays[content]

    @contextlib.contextmanager
    def reading(
        self, content: Sequence[Any], indices: moderngl.Buffer | None = None, index_size: int = 4
    ) -> Iterator[moderngl.VertexArray]:
        """Yield a temporary vertex array. Attributes that the program lacks are skipped."""
        array = self._ctx.vertex_array(self.linked, content, indices, index_size, skip_errors=True)
        try:
            yield array
        finally:
            array.release()

    def release(self) -> None:
        for array in self._arrays.values():
            array.release()
        self.linked.release()

    def _own_members(self) -> dict[str, Any]:
        return {name: self.linked[name] for name in self.linked}


class AppendedProgram(Program):
    """A pass with a user's code, to which no texture or buffer can be given."""

    def _own_members(self) -> dict[str, Any]:
        members = super()._own_members()
        if unbound := [n for n in members if not n.startswith("mc_") and _is_bound(members[n])]:
            self.linked.release()
            raise InputError(
                f"This GLSL reads {some_of(sorted(unbound))}, but it cannot be given a texture, an "
                f"image or a buffer. To mesh a texture or an array, make that the source."
            )
        return members


class Programs:
    """A cache of programs. It releases the least recently used, so ask again at each use."""

    def __init__(self, ctx: moderngl.Context, gl: Raw) -> None:
        self._ctx, self._gl = ctx, gl
        self._cache: dict[Hashable, Any] = {}
        self.compiled = 0
        self.released = 0  # programs from `get` stay valid until this count changes

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return the cached object, or else `make()`, whose result needs a `release` method."""
        program: T = self._cache.pop(key) if key in self._cache else make()
        self._cache[key] = program
        if len(self._cache) > _MAX_PROGRAMS:
            self.released += 1
            self._cache.pop(next(iter(self._cache))).release()
        return program

    def link(
        self,
        stages: Mapping[str, Code],
        varyings: Sequence[str] = (),
        kind: type[Program] = Program,
    ) -> Program:
        self.compiled += 1
        return kind(self._ctx, self._gl, stages, varyings)

    def release(self) -> None:
        self.released += len(self._cache)
        while self._cache:
            self._cache.popitem()[1].release()


def set_unit(uniform: Any, unit: int) -> None:
    """Set a sampler's or image's unit as an int, since moderngl ignores most of their types."""
    uniform.gl_type = raw.INT
    uniform.value = unit


def _is_bound(member: Any) -> bool:
    """Return whether a program's member reads whatever is bound to some unit."""
    is_block = isinstance(member, moderngl.UniformBlock | moderngl.StorageBlock)
    return is_block or getattr(member, "gl_type", 0) in _OPAQUE_TYPES


def _link(ctx: moderngl.Context, stages: Mapping[str, Code], varyings: Sequence[str]) -> Any:
    try:
        if "comp" in stages:
            return ctx.compute_shader(stages["comp"].text)
        texts: Inputs = {_STAGES[stage]: code.text for stage, code in stages.items()}
        return ctx.program(**texts, varyings=tuple(varyings))
    except moderngl.Error as error:
        log = str(error)
        failed = (code for stage, code in stages.items() if _STAGES.get(stage, "") in log)
        raise InputError(next(failed, next(iter(stages.values()))).explain(log)) from None


def _top_down(names: Sequence[str], end: Callable[[], int]) -> dict[str, int]:
    return {name: end() - number for number, name in enumerate(names, start=1)}
