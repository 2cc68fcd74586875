"""Linking a caller's fragment shader to our other stages."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import moderngl
import numpy as np

from mcubes_gpu.core import InputError, suggestion, whole
from mcubes_gpu.core.arrays import by_columns
from mcubes_gpu.gl import raw
from mcubes_gpu.gl.context import in_use
from mcubes_gpu.gl.glsl import RENAMED, Code
from mcubes_gpu.gl.program import Program
from mcubes_gpu.gl.raw import Raw

_UNITS = range(64, 70)  # the caller's texture units; ours, up to eight, count down from 78
_SAMPLERS = {  # each texture's sampler types: float, int, uint, then shadow and multisample
    moderngl.Texture: (0x8B5E, 0x8DCA, 0x8DD2, 0x8B62, 0x9108, 0x9109, 0x910A),
    moderngl.Texture3D: (0x8B5F, 0x8DCB, 0x8DD3),
    moderngl.TextureCube: (0x8B60, 0x8DCC, 0x8DD4, 0x8DC5),
    moderngl.TextureArray: (0x8DC1, 0x8DCF, 0x8DD7, 0x8DC4),
}
_NAME = re.compile(r"\b[A-Za-z_]\w*")
_UNIFORMS = re.compile(r"^\s*(?:uniform\s+\w+|(?:ARRAY|VOLUME)\(\w+\))([^;]+);", re.MULTILINE)
# This takes only the name of an interface block, since its members cannot be set.
_DECLARATIONS = re.compile(r"\bstruct\b[^}]*\}[^;]*|\b(?:uniform|buffer)\b(?:(?!struct\b)[^;{])*")
_INPUTS = re.compile(r"\bin\s+(?:\w+\s+)+?(\w+(?:\s*,\s*\w+)*)\s*;")
_OUTPUTS = ("world_position", "world_normal")
_HINT = "can read `in vec3 world_position;` and `in vec3 world_normal;`"
_LINKER_HEADING = re.compile(r".*Linker failed Program =+ (?:error: )?")


class Material(NamedTuple):
    shader: str
    uniforms: Mapping[str, Any]


class MaterialProgram(Program):
    """A program whose own uniforms are renamed, so that the caller's may have any name."""

    def __init__(
        self, ctx: moderngl.Context, gl: Raw, stages: Mapping[str, Code], fragment: Code
    ) -> None:
        _check_inputs(fragment.text)
        declared = " ".join(_UNIFORMS.findall("".join(code.text for code in stages.values())))
        names = set(_NAME.findall(declared))
        ours = {stage: code.renamed(names) for stage, code in stages.items()}
        try:
            super().__init__(ctx, gl, {**ours, "frag": fragment}, ())
        except InputError as error:
            if not (heading := _LINKER_HEADING.match(str(error))):
                raise
            raise InputError(
                f"fragment_shader does not link: {str(error)[heading.end() :]}. It must be desktop "
                f"GLSL, and {_HINT}."
            ) from None
        declarations = " ".join(_DECLARATIONS.findall(fragment.text))
        self._declared = set(_NAME.findall(declarations))
        self._indexed = set(re.findall(r"(\w+)\s*\[", declarations))
        self._user: dict[str, Any] = {
            name: member
            for name in self.linked
            if not name.startswith(RENAMED) and hasattr(member := self.linked[name], "value")
        }
        self._kinds = {name: getattr(one, "gl_type", 0) for name, one in self._user.items()}
        for member in self._user.values():
            if getattr(member, "fmt", "") == "1i":  # see `set_unit` for why
                member.gl_type = raw.INT
        self._initial = {name: member.value for name, member in self._user.items()}
        self._changed: set[str] = set()

    def set_uniforms(self, uniforms: Mapping[str, Any]) -> None:
        """Set `uniforms` and reset the others, so that no draw depends on the one before."""
        for name in self._changed - uniforms.keys():
            self._user[name].value = self._initial[name]
        self._changed = self._user.keys() & uniforms.keys()
        units = iter(_UNITS)
        for name, value in uniforms.items():
            if name not in self._user:
                self._check_declared(name)
            elif type(value) in _SAMPLERS:
                self._write(name, self._bind_texture(name, value, next(units, None)))
            else:
                self._write(name, value)

    def _own_members(self) -> dict[str, Any]:
        renamed = (name for name in self.linked if name.startswith(RENAMED))
        return {name.removeprefix(RENAMED): self.linked[name] for name in renamed}

    def _check_declared(self, name: object) -> None:
        """Raise for an inactive uniform, unless it was declared and then optimised away."""
        members = [one for one in self._user if one.startswith((f"{name}.", f"{name}["))]
        if members:
            raise InputError(f"The uniform {name} is set by its members, such as {members[0]!r}.")
        if (array := str(name).rpartition("[")[0]) in self._user:
            raise InputError(f"An array is set whole: give all of {array!r}, not {name!r}.")
        if not set(_NAME.findall(str(name)) or [name]) <= self._declared:
            hint = (
                suggestion(str(name), self._user) or f" It has: {', '.join(self._user) or 'none'}."
            )
            raise InputError(f"fragment_shader has no uniform {name!r}.{hint}")

    def _bind_texture(self, name: str, texture: Any, unit: int | None) -> int:
        if self._kinds[name] not in _SAMPLERS[type(texture)]:
            raise InputError(f"The uniform {name} is no sampler for a {type(texture).__name__}.")
        if not in_use(texture, type(texture)) or texture.ctx is not self._ctx:
            raise InputError(f"The texture for {name} has been released, or is another context's.")
        if unit is None:
            raise InputError(
                f"uniforms may hold {len(_UNITS)} textures. Bind others yourself, and give units."
            )
        self._gl.BindSampler(unit, 0)
        texture.use(unit)
        return unit

    def _write(self, name: str, value: Any) -> None:
        member = self._user[name]
        if not hasattr(member, "fmt"):
            member.binding = whole(f"The binding of the block {name}", value, 2**15)
            return
        kind, count = member.fmt[-1], member.dimension * member.array_length
        try:
            numbers = np.asarray(by_columns(value)).ravel()
        except (TypeError, ValueError):
            numbers = np.empty(0)
        is_array = name.rpartition(".")[2] in self._indexed
        if is_array and len(numbers) % member.dimension == 0:
            numbers = numbers[:count]  # a compiler drops the last elements if they go unused
        is_right = numbers.dtype.kind in "biuf" and len(numbers) == count
        if not is_right or (kind not in "fd" and (numbers % 1).any()):
            wanted = f"{count} {'' if kind in 'fd' else 'whole '}number{'s' if count > 1 else ''}"
            raise InputError(f"The uniform {name} takes {wanted}, not {value!r:.99}.")
        member.write(numbers.astype(kind).tobytes())


def _check_inputs(text: str) -> None:
    """Refuse an input that no stage writes, as not all drivers do. Skip a shader with an #if."""
    if re.search(r"#\s*if", text):
        return
    words = _NAME.findall(text)
    for name in _NAME.findall(" ".join(_INPUTS.findall(text))):
        if name not in _OUTPUTS and not name.startswith("gl_") and words.count(name) > 1:
            raise InputError(f"fragment_shader reads {name}, which nothing writes. It {_HINT}.")
