"""Linking a scene's `color` into the stage of a draw that places the vertices."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import moderngl

from mcubes_gpu.core import SHADERS, Floats
from mcubes_gpu.gl.binding import Inputs
from mcubes_gpu.gl.glsl import RENAMED, Code, Defines, appended
from mcubes_gpu.gl.program import AppendedProgram
from mcubes_gpu.gl.raw import Raw

_THEIRS = "scene:"  # the prefix of a scene's uniforms among a program's inputs
_DIRECTIVE = re.compile(r"^\s*#.*", re.MULTILINE)
_INNERMOST = re.compile(r"\([^(){}]*\)|\{[^{}]*\}")
_DECLARED = re.compile(r"[\w,@\]]\s+([A-Za-z_]\w*)\s*(?=[;,\[@])")
_KEPT = re.compile(r"mc_.*|main|time|in|out")  # a scene cannot declare these


class Painting(NamedTuple):
    """A scene's code, and all that its `color` needs."""

    code: Code
    defines: Defines
    uniforms: Inputs  # the scene's own
    resources: Inputs  # ours, for the sources that are its parameters
    centre: Floats  # the point that shaders/fields/color.glsl measures positions from

    def inputs(self, anchor: Floats | None) -> Inputs:
        """Return the inputs for vertices that are measured from `anchor`."""
        shift = -self.centre if anchor is None else anchor - self.centre
        theirs = {_THEIRS + name: value for name, value in self.uniforms.items()}
        return {**theirs, **self.resources, "mc_color_shift": shift}


class PaintedProgram(AppendedProgram):
    """A program whose own global names are renamed, so that the scene's may be any."""

    def __init__(
        self, ctx: moderngl.Context, gl: Raw, stages: Mapping[str, Code], scene: Code
    ) -> None:
        super().__init__(ctx, gl, painted(stages, scene), ())

    def _own_members(self) -> dict[str, Any]:
        return {
            name.replace(RENAMED, "") if name.startswith("mc_") else _THEIRS + name: member
            for name, member in super()._own_members().items()
        }


def painted(stages: Mapping[str, Code], scene: Code) -> dict[str, Code]:
    placing = "geom" if "geom" in stages else "vert"
    lines = stages[placing].lines + Code.read(SHADERS / "fields/color.glsl").lines
    stages = {**stages, placing: Code(lines)}
    names = {name for code in stages.values() for name in _globals_of(code)}
    ours = {stage: code.renamed(names) for stage, code in stages.items()}
    return {**ours, placing: appended(ours[placing], scene)}


def _globals_of(code: Code) -> list[str]:
    """List the names that our code declares outside its functions."""
    text, count = _DIRECTIVE.sub("", code.text), 1
    while count:  # a body ends a declaration, and @ stands for anything in parentheses
        text, count = _INNERMOST.subn(lambda found: "@" if found[0][0] == "(" else ";", text)
    names = _DECLARED.findall(re.sub(r"=[^;,]*", "", text))
    return [name for name in names if not _KEPT.fullmatch(name)]
