"""Making a scene of a Shadertoy shader: its `map`, with all that that uses, and nothing else.

The edits keep every line where it was, so a compiler's messages name the shader's own. `outline`
finds its functions and globals, `entry` writes the call of `map`, and `variables` starts them off.
"""

import functools
import re
from collections.abc import Collection
from typing import NamedTuple

from mcubes_gpu.core import SHADERS, some_of, warn
from mcubes_gpu.fields.shadertoy.entry import entry_call
from mcubes_gpu.fields.shadertoy.outline import Item, Outline
from mcubes_gpu.fields.shadertoy.variables import initialise, set_only_by
from mcubes_gpu.gl import RENAMED, Code

CLOCKS = ("iTime", "iGlobalTime", "time")

# Free in WebGL 1 or 2, but taken here: by our pass, or by desktop GLSL or one of its compilers.
_TAKEN = """
    main field active buffer centroid coherent common filter fma noise1 noise2 noise3 noise4
    noperspective packed partition patch precise readonly resource restrict row_major sample shared
    smooth subroutine writeonly
""".split()  # noqa: SIM905
_FOR_WEBGL = re.compile(r"^\s*#\s*(?:extension|line)\b.*|\bprecision\s+\w+\s+\w+\s*;")


class Adapted(NamedTuple):
    code: Code  # that defines `field`
    used: Code  # what is kept of the shader, under its own names
    renamed: Collection[str]
    reached: set[str]  # the names that it uses

    @property
    def animated(self) -> bool:
        return not self.reached.isdisjoint(CLOCKS)

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(sorted(name for name in self.reached if re.fullmatch(r"iChannel\d", name)))

    def uniform(self, name: str) -> str:
        return RENAMED + name if name in self.renamed else name


def needs_its_inputs(code: Code) -> bool:
    """Whether one that has a `field` is Shadertoy's even so, and would not compile as ours."""
    if not re.search(r"\bmainImage\b", code.text):
        return False
    shader = Outline(code)
    own = {name for item in shader.items for name in item.names}
    inputs = {name for name in _standard_names() if re.match("i[A-Z]", name)}
    return bool(inputs.intersection(re.findall(r"\w+", shader.code.text)) - own)


def adapt(code: Code, file: str) -> Adapted:
    lines = [line._replace(text=_FOR_WEBGL.sub("", line.text)) for line in code.lines]
    shader = Outline(Code((*_standard().lines, *lines)))
    _settle_clashes(shader)
    call = entry_call(shader, file)
    theirs = [item for item in shader.items if not _is_standard(item)]
    roots = set(re.findall(r"\w+", call.text))
    if "##" in code.text:  # a macro may put any name together
        roots |= {name for item in theirs for name in item.names if not name.startswith("main")}
    reached = shader.reached(roots)
    unused = {item for item in shader.items if item.names and not item.names & reached}
    used = [item for item in theirs if item not in unused]
    if unset := set_only_by(list(unused), used):
        warn(
            f"In {file}, only mainImage sets {some_of(unset)}, and that is not run. "
            f"Move the value to the declaration, where it may use iTime."
        )
    for item in unused:
        if item.kind != "macro":  # which an #if may still ask about
            item.erase()
    restarts = initialise(used, shader)

    own = set(re.findall(r"\b(?:mc|MC)_\w*", code.text))
    renamed, edited = {*_TAKEN, *_standard_names(), *own}, shader.code
    *body, last = Code((*edited.lines, call)).renamed(renamed).lines
    field = last._replace(text=f"float field(vec3 mc_p) {{ {restarts}{last.text} }}")
    return Adapted(Code((*body, field)), edited, renamed, reached)


@functools.cache
def _standard() -> Code:
    return Code.read(SHADERS / "fields/shadertoy.glsl")


@functools.cache
def _standard_names() -> set[str]:
    return {name for item in Outline(_standard()).items for name in item.names}


def _is_standard(item: Item) -> bool:
    return bool(item.tokens) and item.tokens[-1].row < len(_standard().lines)


def _settle_clashes(shader: Outline) -> None:
    """The shader's own definition of a name wins, unless it only declares a standard input."""
    theirs = [item for item in shader.items if item.names and not _is_standard(item)]
    dropped = [i for i in theirs if i.tokens[0].text == "uniform" and i.names <= _standard_names()]
    defined = {name for i in theirs if i not in dropped and i.kind != "macro" for name in i.names}
    macros = {name for item in theirs if item.kind == "macro" for name in item.names}
    for item in filter(_is_standard, shader.items):
        if item.names & (defined | macros if item.kind == "macro" else defined):
            dropped.append(item)
    for item in dropped:
        item.erase()
        shader.items.remove(item)
