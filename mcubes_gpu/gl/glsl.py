"""Composing GLSL from files, and tracing a compiler's messages back to them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mcubes_gpu.core import SHADERS, InputError

Defines = Mapping[str, int | str]

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]\s*$')
_DEFINE = re.compile(r"#define (?!MC_)(\w+)")
_VERSION = re.compile(r"\s*#\s*version\b")
# Mesa writes "0:12(5): error", NVIDIA "0(12) : error", AMD, Apple and Intel "ERROR: 0:12:".
_LOCATED = re.compile(r"(?:ERROR: )?\d+[:(](\d+)\)?(?:\(\d+\))? ?: *(.*)")


class Line(NamedTuple):
    """A line of GLSL without its comments, and where it was written."""

    text: str
    file: str
    number: int


@dataclass(frozen=True)
class Code:
    """GLSL with its includes expanded."""

    lines: tuple[Line, ...]

    @classmethod
    def read(cls, path: Path, search: Sequence[Path] = (SHADERS,)) -> "Code":
        """Read a file. Each include is looked for beside it, then in `search`, and taken once."""
        return cls(tuple(_expand(path, search, seen=set())))

    @classmethod
    def of(cls, text: str, name: str) -> "Code":
        """From a user's string, which may have a #version of its own."""
        if not isinstance(text, str):
            raise InputError(f"{name} must be GLSL in a string, not {type(text).__name__}.")
        lines = _lines(text.lstrip("\ufeff").replace("\r\n", "\n").replace("\0", "?"), name)
        kept = (line for line in lines if not _VERSION.match(line.text))
        return cls(tuple(_checked(line, "a string cannot #include a file") for line in kept))

    @property
    def text(self) -> str:
        return "".join(f"{line.text}\n" for line in self.lines)

    def explain(self, log: str) -> str:
        """Rewrite a compiler's log as "file:line: message", leaving out its warnings."""
        found = (_LOCATED.match(row.strip()) for row in log.splitlines())
        messages = [
            f"{line.file}:{line.number}: {match[2]}"
            for match in found
            if match and not match[2].startswith("warning")
            for line in [self.lines[min(int(match[1]), len(self.lines)) - 1]]
        ]
        return "\n".join(messages[:3]) or " ".join(log.split())


def compose(
    files: Sequence[str], version: int, defines: Defines, appendix: Code | None = None
) -> Code:
    """A whole shader: its version, `defines`, the `files` under shaders/, and then `appendix`.

    That is a user's code, which sees only those of our macros that begin with MC_.
    """
    header = [f"#version {version} core", *(f"#define {k} {v}" for k, v in defines.items())]
    lines = [Line(text, files[0], 0) for text in header]
    lines += [line for file in files for line in Code.read(SHADERS / file).lines]
    if appendix is not None:
        macros = dict.fromkeys(found[1] for line in lines if (found := _DEFINE.match(line.text)))
        lines += [Line(f"#undef {name}", files[0], 0) for name in macros] + list(appendix.lines)
    return Code(tuple(lines))


def read_text(path: Path) -> str:
    """The text of a shader file. Only comments can hold anything but ASCII."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _lines(text: str, file: str) -> Iterator[Line]:
    bare = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
    return (Line(row, file, number) for number, row in enumerate(bare.split("\n"), start=1))


def _checked(line: Line, complaint: str) -> Line:
    """No include may be left: moderngl would look for it, and fail in its own way."""
    if re.search(r"#\s*include\b", line.text):
        raise InputError(f"{line.file}:{line.number}: {complaint}.")
    return line


def _expand(path: Path, search: Sequence[Path], seen: set[Path]) -> Iterator[Line]:
    seen.add(path.resolve())
    for line in _lines(read_text(path), str(path)):
        include = _INCLUDE.match(line.text)
        if not include:
            yield _checked(line, 'write an include as #include "name.glsl", with nothing after it')
            continue
        places = [folder / include[1] for folder in (path.parent, *search)]
        target = next((place for place in places if place.is_file()), None)
        if target is None:
            raise InputError(f"{path}:{line.number}: cannot find {include[1]!r} to include.")
        if target.resolve() not in seen:
            yield from _expand(target, search, seen)
