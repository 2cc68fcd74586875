"""Initialisation of variables as on Shadertoy: zero by default, and reset for each sample."""

import re
from collections.abc import Iterable, Iterator

from .outline import VALUE_TYPE, Item, Outline, Token, declarators, text_of
from .zeros import Variable, Zeros

_ASSIGNED = r"\s*(?:\.\s*\w+\s*|\[[^\]]*\]\s*)*[-+*/]?=(?!=)"


def initialise(items: list[Item], shader: Outline) -> str:
    """Add initialisers to the items, and return the calls that must precede each sample.

    An invocation evaluates several samples, and none may see the globals that another left.
    """
    zeros, calls, changeable = Zeros(shader), "", set(_globals(items))
    for number, item in enumerate(items):
        if item.kind != "declaration":
            _zero_locals(item, zeros)
            continue
        if item not in changeable:
            continue
        unset = {one.name: one for one in zeros.variables(item.tokens) if not one.initialiser}
        body = "".join(
            zeros.statements(unset[name]) if name in unset else f"{name.text} = {text_of(value)}; "
            for name, value, _ in declarators(item.tokens)
            if value or name in unset
        )
        _add_initialisers(unset.values())
        if body and shader.lines[item.tokens[-1].row].truth:
            item.tokens[-1].text += f" void mc_reset{number}() {{ {body}}}"
            calls += f"mc_reset{number}(); "
    return calls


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
        if not re.search(r"\b(const|uniform|in|out|varying)\b", before):
            yield item


def _zero_locals(item: Item, zeros: Zeros) -> None:
    """Zero the variables that have no initialiser, as WebGL does."""
    unset, statements = list[Variable](), dict[Token, str]()
    for tokens, is_in_for in _statements(item):
        found = [one for one in zeros.variables(tokens) if not one.initialiser]
        unset += found
        if not is_in_for and (compound := [one for one in found if not one.is_plain]):
            after = tokens[tokens.index(compound[-1].name) :]
            end = next(token for token in after if token.text == ";")
            statements[end] = "".join(map(zeros.statements, compound))
    _add_initialisers(unset)
    for end, text in statements.items():
        end.text += f" {text}"


def _statements(item: Item) -> Iterator[tuple[list[Token], bool]]:
    """Yield the tokens from each place where a variable may be declared, and if it is in a for."""
    words, in_struct = [";", ";", *(token.text for token in item.tokens)], False
    first = words.index("{") - 2 if item.kind == "function" and "{" in words else 0
    for at in range(first, len(item.tokens)):
        earlier, before, word = words[at : at + 3]
        is_in_for = (earlier, before) == ("for", "(")
        # Declarations in a macro may be struct members, which take no initialiser.
        if not in_struct and (is_in_for or (before in (";", "{", "}") and item.kind != "macro")):
            yield item.tokens[at:], is_in_for
        in_struct = word in ("struct", "uniform") or (in_struct and word != "}")


def _add_initialisers(variables: Iterable[Variable]) -> None:
    for variable in variables:
        if variable.is_plain:
            variable.name.text += f" = {variable.kind}(0)"
