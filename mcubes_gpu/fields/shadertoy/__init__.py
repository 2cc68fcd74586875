"""An adapter that makes a scene of a Shadertoy shader's `map` and the code that it uses.

Edits never move a line, so compiler messages keep the shader's line numbers. `outline` finds the
functions and globals, `entry` generates the call to `map`, and `variables` initialises variables,
with code from `zeros`. shaders/fields/signed.glsl makes `field` of that call.
"""

import functools
import re

from mcubes_gpu.core import SHADERS, some_of, warn
from mcubes_gpu.fields.conditions import walk
from mcubes_gpu.fields.constants import PRECISION
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.fields.uniforms import read_parameters
from mcubes_gpu.gl import RENAMED, Code

from .entry import entry_call
from .outline import Item, Outline, text_of
from .variables import initialise, set_only_by

_CLOCKS = ("iTime", "iGlobalTime", "time")

# WebGL 1 or 2 allows these names, but our pass, desktop GLSL or some compiler reserves them.
_RESERVED = """
    main field active buffer centroid coherent common filter fma noise1 noise2 noise3 noise4
    noperspective packed partition patch precise readonly resource restrict row_major sample shared
    smooth subroutine writeonly
""".split()  # noqa: SIM905
_TEXTURE = re.compile(r"[^{]*\b(?:uniform|const)\s+sampler(?:2D|3D|Cube)\b")
_WEBGL_ONLY = re.compile(
    rf"^\s*#\s*(?:extension|line)\b.*|\bprecision\s+\w+\s+\w+\s*;|\b{PRECISION}(?=sampler)"
)


def needs_its_inputs(code: Code) -> bool:
    """Return whether the code has a mainImage and uses Shadertoy inputs that it does not define."""
    if not re.search(r"\bmainImage\b", code.text):
        return False
    shader = Outline(code)
    own = {name for item in shader.items for name in item.names}
    inputs = {name for name in _header_names() if re.match("i[A-Z]", name)}
    return bool(inputs.intersection(re.findall(r"\w+", shader.code.text)) - own)


def adapt(code: Code, file: str, title: str) -> GlslField:
    lines = [line._replace(text=_WEBGL_ONLY.sub("", line.text)) for line in code.lines]
    shader = Outline(Code((*_header().lines, *lines)))
    _resolve_clashes(shader)
    call = entry_call(shader, file)
    theirs = [item for item in shader.items if not _in_header(item)]
    roots = set(re.findall(r"\w+", call.text))
    if "##" in code.text:  # token pasting can form any name
        roots |= {name for item in theirs for name in item.names if not name.startswith("main")}
    reached = shader.reached(roots)
    unused = {item for item in shader.items if item.names and not item.names & reached}
    used = [item for item in theirs if item not in unused]
    if unset := set_only_by(list(unused), used):
        warn(
            f"In {file}, only mainImage sets {some_of(unset)}, and that is not run. "
            f"Move the value to the declaration, where it may use iTime."
        )
    if channels := _channels(shader, reached):
        warn(
            f"The distance in {file} may be flat or lack detail. It reads {some_of(channels)}, and "
            f"channels are black here. Compute that detail in the shader, such as by a noise."
        )
    for item in unused:
        if item.kind != "macro":  # an #if may still test a macro
            item.erase()
    resets = initialise(used, shader)

    own = set(re.findall(r"\b(?:mc|MC)_\w*", code.text))
    renamed, edited = {*_RESERVED, *_header_names(), *own}, shader.code
    *body, last = Code((*edited.lines, call)).renamed(renamed).lines
    distance = last._replace(text=f"float mc_map(vec3 mc_p) {{ {resets}{last.text} }}")
    parameters = read_parameters(title, list(walk(edited)), reached - {*_CLOCKS})
    return GlslField(
        title,
        Code((*_signed().lines, *body, distance)),
        parameters,
        uniforms={name: RENAMED + name if name in renamed else name for name in parameters},
        animated=not reached.isdisjoint(_CLOCKS),
        clocks=tuple(RENAMED + name if name in renamed else name for name in _CLOCKS),
        is_shadertoy=True,
        channels=channels,
    )


@functools.cache
def _header() -> Code:
    return Code.read(SHADERS / "fields/shadertoy.glsl")


@functools.cache
def _signed() -> Code:
    return Code.read(SHADERS / "fields/signed.glsl")


@functools.cache
def _header_names() -> set[str]:
    return {name for item in Outline(_header()).items for name in item.names}


def _in_header(item: Item) -> bool:
    return bool(item.tokens) and item.tokens[-1].row < len(_header().lines)


def _channels(shader: Outline, reached: set[str]) -> tuple[str, ...]:
    """Return the textures that are reached: Shadertoy's, and those that a port declares."""
    declarations = (item for item in shader.items if item.kind == "declaration")
    textures = (item for item in declarations if _TEXTURE.match(text_of(item.tokens)))
    return tuple(sorted(name for item in textures for name in item.names & reached))


def _resolve_clashes(shader: Outline) -> None:
    """Let the shader's definitions override the header's, but drop uniforms that repeat it."""
    theirs = [item for item in shader.items if item.names and not _in_header(item)]
    dropped = [i for i in theirs if i.tokens[0].text == "uniform" and i.names <= _header_names()]
    defined = {name for i in theirs if i not in dropped and i.kind != "macro" for name in i.names}
    macros = {name for item in theirs if item.kind == "macro" for name in item.names}
    for item in filter(_in_header, shader.items):
        if item.names & (defined | macros if item.kind == "macro" else defined):
            dropped.append(item)
    for item in dropped:
        item.erase()
        shader.items.remove(item)
