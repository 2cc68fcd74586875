"""Generating the code that sets a variable of any type to zero."""

from collections.abc import Iterator
from typing import NamedTuple

from mcubes_gpu.fields.conditions import expand_macros

from .outline import PRECISIONS, VALUE_TYPE, Outline, Token, closing_index, declarators


class Variable(NamedTuple):
    name: Token
    kind: str  # a type's name
    is_array: bool
    initialiser: list[Token]

    @property
    def is_plain(self) -> bool:
        """Whether it is a number, a vector or a matrix, whose zero needs no statements."""
        return not self.is_array and bool(VALUE_TYPE.fullmatch(self.kind))


class Zeros:
    """A reader of a shader's declarations, in order. It remembers the members of each struct."""

    def __init__(self, shader: Outline) -> None:
        self._shader = shader
        self._structs: dict[str, list[Variable]] = {}

    def variables(self, tokens: list[Token]) -> list[Variable]:
        """Return the variables that the first statement declares, if its type is known."""
        first, *rest = tokens
        kind = expand_macros(first.text, self._shader.lines[first.row].macros).strip()
        if kind in PRECISIONS and rest:
            return self.variables(rest)
        if kind == "struct" and "{" in (head := [token.text for token in rest[:2]]):
            opening = head.index("{")
            closing = closing_index(rest, opening)
            kind = head[0] if opening else f"struct {len(self._structs)}"
            self._structs[kind] = list(self._members(rest[opening + 1 : closing]))
            rest = rest[closing + 1 :]
        if not (kind in self._structs or VALUE_TYPE.fullmatch(kind)) or not _declares(rest):
            return []
        return [
            Variable(one.name, kind, one.is_array or rest[0].text == "[", one.initialiser)
            for one in declarators(rest)
            if one.name.text not in self._shader.macros
        ]

    def statements(self, variable: Variable, within: str = "") -> str:
        """Return statements that zero a variable, or a member of the struct `within`."""
        target, loop = within + variable.name.text, ""
        if variable.is_array:
            index = f"mc_index{within.count('[')}"
            loop = f"for (int {index} = 0; {index} < {target}.length(); {index}++) "
            target += f"[{index}]"
        if variable.kind not in self._structs:
            return f"{loop}{target} = {variable.kind}(0); "
        members = (self.statements(one, f"{target}.") for one in self._structs[variable.kind])
        return f"{loop}{{ {''.join(members)}}} "

    def _members(self, body: list[Token]) -> Iterator[Variable]:
        for at, token in enumerate(body):
            if (at == 0 or body[at - 1].text == ";") and self._shader.lines[token.row].truth:
                yield from self.variables(body[at:])


def _declares(after_type: list[Token]) -> bool:
    """Return whether these tokens name variables, and not a function or a constructor's call."""
    words = [token.text for token in after_type]
    if words[:1] == ["["]:
        words = words[closing_index(after_type, 0) + 1 :]
    return len(words) > 1 and words[0].isidentifier() and words[1] != "("
