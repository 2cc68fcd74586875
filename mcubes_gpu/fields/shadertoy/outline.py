"""A shader's top-level items and the names they define and use, for removing dead code.

This is not a full parser. Code that it cannot recognise becomes a nameless item, and is kept.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mcubes_gpu.fields.conditions import walk
from mcubes_gpu.gl import Code

VALUE_TYPE = re.compile(r"float|u?int|bool|[iub]?vec[234]|mat[234](?:x[234])?")
PRECISIONS = ("highp", "mediump", "lowp")
_TOKEN = re.compile(r"(\s*)(\w+|\S)")
_NAME = re.compile(r"[A-Za-z_]\w*")
_DEFINE = re.compile(r"\s*#\s*define\s+(\w+)")
_QUALIFIERS = ("const", *PRECISIONS)
_DEPTHS = {**dict.fromkeys("([{", 1), **dict.fromkeys(")]}", -1)}


@dataclass(eq=False)
class Token:
    """A word or a punctuation mark. The shader is edited by changing `text`."""

    text: str
    row: int
    gap: str = ""  # the whitespace before it


class Declarator(NamedTuple):
    name: Token
    initialiser: list[Token]
    is_array: bool


@dataclass(eq=False)
class Item:
    kind: str  # "macro", "function", "declaration" or "unknown"
    names: set[str]
    tokens: list[Token]

    @property
    def used_names(self) -> set[str]:
        own = {one.name for one in declarators(self.tokens)} if self.kind == "declaration" else ()
        return {word for t in self.tokens if t not in own for word in _NAME.findall(t.text)}

    def erase(self) -> None:
        for token in self.tokens:
            token.text = token.gap = ""


class Outline:
    """The top-level items of a shader that no false #if removes."""

    def __init__(self, code: Code) -> None:
        self.lines = list(walk(_join_continuations(code)))
        self.items: list[Item] = []
        self._rows = [_tokens(one.line.text, row) for row, one in enumerate(self.lines)]
        tokens: list[Token] = []
        for here, row in zip(self.lines, self._rows, strict=True):
            if not here.line.text.lstrip().startswith("#"):
                if here.truth is False:
                    row.clear()
                tokens += row
            elif here.truth is not False and (macro := _DEFINE.match(here.line.text)):
                self.items.append(Item("macro", {macro[1]}, row))
        self.macros = {name for item in self.items for name in item.names}
        self.items += [item for part in _split_items(tokens) for item in self._items(part)]

    @property
    def code(self) -> Code:
        """The shader with its edits applied."""
        pairs = zip(self.lines, self._rows, strict=True)
        return Code(tuple(here.line._replace(text=text_of(row)) for here, row in pairs))

    def reached(self, roots: Iterable[str]) -> set[str]:
        """Return every name that is reachable from `roots` or from a nameless item."""
        uses: dict[str, set[str]] = {}
        for item in self.items:
            used = item.used_names
            for name in item.names or [""]:
                uses.setdefault(name, set()).update(used)
        found, waiting = set[str](), {"", *roots}
        while waiting:
            found.add(name := waiting.pop())
            waiting |= uses.get(name, set()) - found
        return found

    def _items(self, tokens: list[Token]) -> Iterator[Item]:
        words = [token.text for token in tokens]
        head = words.index("{") if "{" in words else len(words) - 1
        if head > 0 and words[head - 1] == ")" and "=" not in words[:head]:
            name = _opening_index(words, head - 1) - 1
            first = _opening_index(words, name - 1) - 1 if words[name - 1] == "]" else name - 1
            while first > 0 and words[first - 1] in _QUALIFIERS:
                first -= 1
            if first >= 0 and words[name] not in self.macros and _NAME.fullmatch(words[first]):
                yield Item("unknown", set(), tokens[:first])  # a macro call, say
                yield Item("function", {words[name]}, tokens[first:])
                return
        names = {one.name.text for one in declarators(tokens)}
        names |= {after for word, after in itertools.pairwise(words[:head]) if word == "struct"}
        is_known = names and words[-1] == ";" and not names & self.macros
        is_known = is_known and not (words[0] in self.macros and words[1] == "(")
        yield Item("declaration", names, tokens) if is_known else Item("unknown", set(), tokens)


def declarators(tokens: Sequence[Token]) -> Iterator[Declarator]:
    """Yield the declarators of the first declaration in `tokens`."""
    part: list[Token] = []
    outermost: list[int] = []  # the indices in `part` that are outside all brackets
    depth = 0
    for token in tokens:
        if depth == 0 and token.text in (",", ";"):
            end = next((at for at in outermost if part[at].text == "="), len(part))
            named = [at for at in outermost if at < end and _NAME.fullmatch(part[at].text)]
            if named and not VALUE_TYPE.fullmatch(part[named[-1]].text):
                yield Declarator(part[named[-1]], part[end + 1 :], named[-1] < end - 1)
            if token.text == ";":
                return
            part, outermost = [], []
            continue
        if depth == 0:
            outermost.append(len(part))
        depth += _DEPTHS.get(token.text, 0)
        part.append(token)


def text_of(tokens: Iterable[Token]) -> str:
    rows = itertools.groupby(tokens, lambda token: token.row)
    return " ".join("".join(token.gap + token.text for token in row) for _, row in rows)


def closing_index(tokens: Sequence[Token], opening: int) -> int:
    """Return the index of the matching closing bracket, or the number of tokens."""
    depths = itertools.accumulate(_DEPTHS.get(token.text, 0) for token in tokens[opening:])
    return next((at for at, depth in enumerate(depths, opening) if depth == 0), len(tokens))


def _join_continuations(code: Code) -> Code:
    """Join lines that end in a backslash, which GLSL 4.10 does not support."""
    lines, first = list(code.lines), 0
    for row, line in enumerate(code.lines):
        if row and lines[first].text.rstrip().endswith("\\"):
            lines[first] = lines[first]._replace(text=lines[first].text.rstrip()[:-1] + line.text)
            lines[row] = line._replace(text="")
        else:
            first = row
    return Code(tuple(lines))


def _tokens(text: str, row: int) -> list[Token]:
    return [Token(word, row, gap) for gap, word in _TOKEN.findall(text.rstrip())]


def _split_items(tokens: list[Token]) -> list[list[Token]]:
    """Split after each top-level `;` or function body. Unbalanced braces give a single part."""
    steps = ({"{": 1, "}": -1}.get(token.text, 0) for token in tokens)
    depths = list(itertools.accumulate(steps))
    if not depths or min(depths) < 0 or depths[-1]:
        return [[Token("{", 0), *tokens]]
    parts, needs_semicolon = [list[Token]()], False
    for token, depth in zip(tokens, depths, strict=True):
        parts[-1].append(token)
        if depth == 0:
            needs_semicolon = needs_semicolon or token.text in ("struct", "uniform", "=")
            if token.text == ";" or (token.text == "}" and not needs_semicolon):
                parts, needs_semicolon = [*parts, []], False
    return [part for part in parts if part]


def _opening_index(words: Sequence[str], closing: int) -> int:
    """Return the index of the matching opening bracket, or 0."""
    depths = itertools.accumulate(_DEPTHS.get(word, 0) for word in words[closing::-1])
    return next((closing - back for back, depth in enumerate(depths) if depth == 0), 0)
