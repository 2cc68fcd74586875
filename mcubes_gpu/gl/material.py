"""A caller's own fragment shader, behind our stages."""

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

_UNITS = range(64, 70)  # for its textures. Our own, of which there are up to eight, count from 78.
_SAMPLERS = {  # the types of uniform that can read each: of floats, ints, uints, and others
    moderngl.Texture: (0x8B5E, 0x8DCA, 0x8DD2, 0x8B62, 0x9108, 0x9109, 0x910A),
    moderngl.Texture3D: (0x8B5F, 0x8DCB, 0x8DD3),
    moderngl.TextureCube: (0x8B60, 0x8DCC, 0x8DD4, 0x8DC5),
    moderngl.TextureArray: (0x8DC1, 0x8DCF, 0x8DD7, 0x8DC4),
}
_NAME = re.compile(r"\b[A-Za-z_]\w*")
_UNIFORMS = re.compile(r"^\s*(?:uniform\s+\w+|(?:ARRAY|VOLUME)\(\w+\))([^;]+);", re.MULTILINE)
# Of a block, only its name: that is all that can be given.
_DECLARATIONS = re.compile(r"\bstruct\b[^}]*\}[^;]*|\b(?:uniform|buffer)\b(?:(?!struct\b)[^;{])*")
_INPUTS = re.compile(r"\bin\s+(?:\w+\s+)+?(\w+(?:\s*,\s*\w+)*)\s*;")
_OUTPUTS = ("world_position", "world_normal")
_OFFERED = "can read `in vec3 world_position;` and `in vec3 world_normal;`"
_LINKER_HEADING = re.compile(r".*Linker failed Program =+ (?:error: )?")


class Material(NamedTuple):
    shader: str
    uniforms: Mapping[str, Any]


class MaterialProgram(Program):
    """Stages share one set of uniforms, so ours are renamed, to leave every name to the caller."""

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
                f"GLSL, and {_OFFERED}."
            ) from None
        declarations = " ".join(_DECLARATIONS.findall(fragment.text))
        self._declared = set(_NAME.findall(declarations))
        self._indexed = set(re.findall(r"(\w+)\s*\[", declarations))
        self._theirs: dict[str, Any] = {
            name: member
            for name in self.linked
            if not name.startswith(RENAMED) and hasattr(member := self.linked[name], "value")
        }
        self._kinds = {name: getattr(one, "gl_type", 0) for name, one in self._theirs.items()}
        for member in self._theirs.values():
            if getattr(member, "fmt", "") == "1i":  # as in `set_unit`
                member.gl_type = raw.INT
        self._initial = {name: member.value for name, member in self._theirs.items()}
        self._changed: set[str] = set()

    def set_uniforms(self, uniforms: Mapping[str, Any]) -> None:
        """The others go back to the shader's own values, so that no draw depends on the last."""
        for name in self._changed - uniforms.keys():
            self._theirs[name].value = self._initial[name]
        self._changed = self._theirs.keys() & uniforms.keys()
        units = iter(_UNITS)
        for name, value in uniforms.items():
            if name not in self._theirs:
                self._check_declared(name)
            elif type(value) in _SAMPLERS:
                self._write(name, self._bound(name, value, next(units, None)))
            else:
                self._write(name, value)

    def _own_members(self) -> dict[str, Any]:
        renamed = (name for name in self.linked if name.startswith(RENAMED))
        return {name.removeprefix(RENAMED): self.linked[name] for name in renamed}

    def _check_declared(self, name: object) -> None:
        """A compiler drops the uniforms that have no effect, and those may still be given."""
        members = [one for one in self._theirs if one.startswith((f"{name}.", f"{name}["))]
        if members:
            raise InputError(f"The uniform {name} is set by its members, such as {members[0]!r}.")
        if (array := str(name).rpartition("[")[0]) in self._theirs:
            raise InputError(f"An array is set whole: give all of {array!r}, not {name!r}.")
        if not set(_NAME.findall(str(name)) or [name]) <= self._declared:
            hint = (
                suggestion(str(name), self._theirs)
                or f" It has: {', '.join(self._theirs) or 'none'}."
            )
            raise InputError(f"fragment_shader has no uniform {name!r}.{hint}")

    def _bound(self, name: str, texture: Any, unit: int | None) -> int:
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
        member = self._theirs[name]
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
    """Some drivers link a shader that reads what no stage writes. Under an #if, only they know."""
    if re.search(r"#\s*if", text):
        return
    words = _NAME.findall(text)
    for name in _NAME.findall(" ".join(_INPUTS.findall(text))):
        if name not in _OUTPUTS and not name.startswith("gl_") and words.count(name) > 1:
            raise InputError(f"fragment_shader reads {name}, which nothing writes. It {_OFFERED}.")
