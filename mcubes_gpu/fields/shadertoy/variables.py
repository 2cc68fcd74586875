"""Initialisation of variables as on Shadertoy: zero by default, and reset for each sample."""

import re
from collections.abc import Iterator

from mcubes_gpu.fields.conditions import expand_macros

from .outline import VALUE_TYPE, Item, Outline, declarators, text_of

_ASSIGNED = r"\s*(?:\.\s*\w+\s*|\[[^\]]*\]\s*)*[-+*/]?=(?!=)"


def initialise(items: list[Item], shader: Outline) -> str:
    """Add initialisers to the items, and return the calls that must precede each sample."""
    for item in items:
        if item.kind != "declaration":
            _zero_initialise(item, shader)
    return "".join(f"{name}(); " for name in _add_resets(items, shader))


def set_only_by(unused: list[Item], used: list[Item]) -> list[str]:
    """Return the globals that used items read but only unused items assign."""
    read, written = _free_names(used, r"\b"), _free_names(used, _ASSIGNED)
    unset = (_free_names(unused, _ASSIGNED) & read) - written
    return [name for item in _globals(used) for name in sorted(item.names & unset)]


def _free_names(items: list[Item], suffix: str) -> set[str]:
    """Return the non-local names in functions that are followed by the pattern `suffix`."""
    names = set[str]()
    for text in (text_of(item.tokens) for item in items if item.kind != "declaration"):
        hidden = re.findall(rf"\b(?:{VALUE_TYPE.pattern})\s+(\w+)", text)
        names |= set(re.findall(rf"(?<![\w.])(\w+)(?={suffix})", text)).difference(hidden)
    return names


def _globals(items: list[Item]) -> Iterator[Item]:
    for item in (item for item in items if item.kind == "declaration"):
        before = text_of(item.tokens).partition("=")[0]
        if not re.search(r"\b(const|uniform|struct|in|out|varying)\b", before):
            yield item


def _add_resets(items: list[Item], shader: Outline) -> Iterator[str]:
    """Add functions that reset the globals, and yield their names.

    An invocation evaluates several samples, and none may see the state that another left.
    """
    for number, item in enumerate(_globals(items)):
        values = {name.text: text_of(value) for name, value, _ in declarators(item.tokens)}
        values |= _zero_initialise(item, shader)
        if shader.lines[item.tokens[-1].row].truth:
            body = "".join(f"{name} = {value}; " for name, value in values.items() if value)
            item.tokens[-1].text += f" void mc_reset{number}() {{ {body}}}"
            yield f"mc_reset{number}"


def _zero_initialise(item: Item, shader: Outline) -> dict[str, str]:
    """Zero uninitialised variables, as WebGL does. Return the new initialisers by name."""
    tokens, zeros = item.tokens, {}
    words, in_struct = [";", ";", *(token.text for token in tokens), ";"], False
    first = words.index("{") - 2 if item.kind == "function" and "{" in words else 0
    for at, token in enumerate(tokens[first:-1], first):
        earlier, before, _, name, after = words[at : at + 5]
        in_struct = token.text in ("struct", "uniform") or (in_struct and token.text != "}")
        starts = (earlier if before in ("highp", "mediump", "lowp") else before) in (";", "{", "}")
        # Declarations in a macro may be struct members, which take no initialiser.
        starts = (starts and item.kind != "macro") or (earlier, before) == ("for", "(")
        if not starts or in_struct or after == "(" or not name.isidentifier():
            continue
        kind = expand_macros(token.text, shader.lines[token.row].macros).strip()
        for one in declarators(tokens[at + 1 :]) if VALUE_TYPE.fullmatch(kind) else ():
            if not (one.initialiser or one.is_array or one.name.text in shader.macros):
                zeros[one.name] = f"{kind}(0)"
    found = {name.text: zero for name, zero in zeros.items()}
    for variable, zero in zeros.items():
        variable.text += f" = {zero}"
    return found
