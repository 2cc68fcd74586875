"""Making a scene of a Shadertoy shader: its `map`, with all that that uses, and nothing else.

The edits keep every line where it was, so a compiler's messages name the shader's own.
"""

import functools
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from mcubes_gpu.core import SHADERS, some_of, warn
from mcubes_gpu.gl import RENAMED, Code
from mcubes_gpu.sources.conditions import expanded
from mcubes_gpu.sources.entry import entry_call
from mcubes_gpu.sources.outline import VALUE_TYPE, Item, Outline, declarators, text_of

CLOCKS = ("iTime", "iGlobalTime", "time")

# Free in WebGL 1 or 2, but taken here: by our pass, or by desktop GLSL or one of its compilers.
_TAKEN = """
    main field active buffer centroid coherent common filter fma noise1 noise2 noise3 noise4
    noperspective packed partition patch precise readonly resource restrict row_major sample shared
    smooth subroutine writeonly
""".split()  # noqa: SIM905
_FOR_WEBGL = re.compile(r"^\s*#\s*(?:extension|line)\b.*|\bprecision\s+\w+\s+\w+\s*;")
_ASSIGNED = r"\b{}\b\s*(?:\.\s*\w+\s*|\[[^\]]*\]\s*)*[-+*/]?=(?!=)"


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
    roots = set(re.findall(r"\w+", call.text))
    if "##" in code.text:  # a macro may put any name together
        theirs = (item for item in shader.items if not _is_standard(item))
        roots |= {name for item in theirs for name in item.names if not name.startswith("main")}
    reached = shader.reached(roots)
    unused = [item for item in shader.items if item.names and not item.names & reached]
    used = [item for item in shader.items if item not in unused]
    _warn_of_unset(file, used, unused)
    for item in unused:
        if item.kind != "macro":  # which an #if may still ask about
            item.erase()
    restarts = "".join(f"{name}(); " for name in _restarts(used, shader))
    for item in used:
        if item.kind != "declaration":
            _start_at_zero(item, shader)

    own = set(re.findall(r"\b(?:mc|MC)_\w*", code.text))
    renamed = {*_TAKEN, *_standard_names(), *own}
    *body, last = Code((*shader.code.lines, call)).renamed(renamed).lines
    field = last._replace(text=f"float field(vec3 mc_p) {{ {restarts}{last.text} }}")
    return Adapted(Code((*body, field)), shader.code, renamed, reached)


@functools.cache
def _standard() -> Code:
    return Code.read(SHADERS / "sources/shadertoy.glsl")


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


def _variables(items: list[Item]) -> Iterator[Item]:
    """The shader's own global ones."""
    for item in items:
        if item.kind == "declaration" and not _is_standard(item):
            before = text_of(item.tokens).partition("=")[0]
            if not re.search(r"\b(const|uniform|struct|in|out|varying)\b", before):
                yield item


def _warn_of_unset(file: str, used: list[Item], unused: list[Item]) -> None:
    kept, gone = (
        [text_of(item.tokens) for item in items if item.kind != "declaration"]
        for items in (used, unused)
    )

    def is_unset(name: str) -> bool:
        shadowed = re.compile(rf"\b(?:{VALUE_TYPE.pattern})\s+{name}\b")
        here, there = (
            " ".join(t for t in texts if not shadowed.search(t)) for texts in (kept, gone)
        )
        assigned = re.compile(_ASSIGNED.format(name))
        return bool(
            re.search(rf"\b{name}\b", here) and assigned.search(there)
        ) and not assigned.search(here)

    names = (name for item in _variables(used) for name in sorted(item.names))
    if unset := list(filter(is_unset, names)):
        warn(
            f"In {file}, only mainImage sets {some_of(unset)}, and that is not run. "
            f"Move the value to the declaration, where it may use iTime."
        )


def _restarts(used: list[Item], shader: Outline) -> Iterator[str]:
    """Add functions that give the globals their first values again, and yield their names.

    An invocation takes several samples, and none may see what `map` left there for another.
    """
    for number, item in enumerate(_variables(used)):
        values = {name.text: text_of(value) for name, value, _ in declarators(item.tokens)}
        values |= _start_at_zero(item, shader)
        if shader.lines[item.tokens[-1].row].truth:
            body = "".join(f"{name} = {value}; " for name, value in values.items() if value)
            item.tokens[-1].text += f" void mc_restart{number}() {{ {body}}}"
            yield f"mc_restart{number}"


def _start_at_zero(item: Item, shader: Outline) -> dict[str, str]:
    """WebGL does that for a variable with no value, and short shaders count on it.

    Gives the names and the values of those that it finds.
    """
    tokens, zeros = item.tokens, {}
    words, in_struct = [";", ";", *(token.text for token in tokens), ";"], False
    first = words.index("{") - 2 if item.kind == "function" and "{" in words else 0
    for at, token in enumerate(tokens[first:-1], first):
        earlier, before, _, name, after = words[at : at + 5]
        in_struct = token.text in ("struct", "uniform") or (in_struct and token.text != "}")
        starts = (earlier if before in ("highp", "mediump", "lowp") else before) in (";", "{", "}")
        # A macro's statements may be a struct's members.
        starts = (starts and item.kind != "macro") or (earlier, before) == ("for", "(")
        if not starts or in_struct or after == "(" or not name.isidentifier():
            continue
        kind = expanded(token.text, shader.lines[token.row].macros).strip()
        for one in declarators(tokens[at + 1 :]) if VALUE_TYPE.fullmatch(kind) else ():
            if not (one.value or one.is_array or one.name.text in shader.macros):
                zeros[one.name] = f"{kind}(0)"
    found = {name.text: zero for name, zero in zeros.items()}
    for variable, zero in zeros.items():
        variable.text += f" = {zero}"
    return found
