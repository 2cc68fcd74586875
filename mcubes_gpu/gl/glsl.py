"""Composing GLSL from files, and tracing a compiler's messages back to them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mcubes_gpu.core import SHADERS, InputError

Defines = Mapping[str, int | str]

RENAMED = "mc_renamed_"  # the prefix for a name that would clash

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]\s*$')
_DEFINE = re.compile(r"#define (?!MC_)(\w+)")
_VERSION = re.compile(r"\s*#\s*version\b")
# Byte-order marks and other invisible characters come with code that was joined or pasted.
_INVISIBLE = str.maketrans("\xa0\u202f\u3000", "   ", "\ufeff\u200b\u2060")
_WORD = re.compile(r"\w+")
# Mesa writes "0:12(5): error", NVIDIA "0(12) : error", AMD, Apple and Intel "ERROR: 0:12:".
_LOCATED = re.compile(r"(?:ERROR: )?\d+[:(](\d+)\)?(?:\(\d+\))? ?: *(.*)")


class Line(NamedTuple):
    """A line of GLSL without its comments, and where it was written."""

    text: str
    file: str
    number: int
    written: str = ""  # the line with its comments


@dataclass(frozen=True)
class Code:
    """GLSL with its includes expanded."""

    lines: tuple[Line, ...]

    @classmethod
    def read(cls, path: Path, search: Sequence[Path] = (SHADERS,)) -> "Code":
        """Read a file. Each include is sought beside it, then in `search`, and taken once."""
        return cls(tuple(_expand_file(path, search, seen=set())))

    @classmethod
    def including(cls, text: str, name: str, search: Sequence[Path]) -> "Code":
        """Expand a user's string. Includes are sought in the current folder, then in `search`."""
        return cls(tuple(_expand(_user_lines(text, name), Path(), search, seen=set())))

    @classmethod
    def of(cls, text: str, name: str, version: int | None = None) -> "Code":
        """Parse a user's string. It keeps a #version line only if a default `version` is given."""
        if not isinstance(text, str):
            raise InputError(f"{name} must be GLSL in a string, not {type(text).__name__}.")
        lines = list(_user_lines(text, name))
        kept = [line for line in lines if not _VERSION.match(line.text)]
        if version is not None:
            own = (line for line in lines if _VERSION.match(line.text))
            kept.insert(0, next(own, Line(f"#version {version} core", name, 1)))
        return cls(tuple(_checked(line, "a string cannot #include a file") for line in kept))

    @property
    def text(self) -> str:
        return "".join(f"{line.text}\n" for line in self.lines)

    def renamed(self, names: Collection[str]) -> "Code":
        """Prefix each of `names` with RENAMED, which `explain` hides from messages."""

        def rename(word: re.Match[str]) -> str:
            return RENAMED + word[0] if word[0] in names else word[0]

        return Code(tuple(one._replace(text=_WORD.sub(rename, one.text)) for one in self.lines))

    def explain(self, log: str) -> str:
        """Rewrite a compiler's log as "file:line: message", leaving out its warnings."""
        found = (_LOCATED.match(row.strip()) for row in log.splitlines())
        messages = [
            f"{line.file}:{line.number}: {match[2]}"
            for match in found
            if match and not match[2].startswith("warning")
            for line in [self.lines[min(int(match[1]), len(self.lines)) - 1]]
        ]
        return ("\n".join(messages[:3]) or " ".join(log.split())).replace(RENAMED, "")


def compose(
    files: Sequence[str], version: int, defines: Defines, appendix: Code | None = None
) -> Code:
    """Join a #version, `defines`, the `files` under shaders/ and `appendix` into one shader."""
    header = [f"#version {version} core", *(f"#define {k} {v}" for k, v in defines.items())]
    lines = [Line(text, files[0], 0) for text in header]
    lines += [line for file in files for line in Code.read(SHADERS / file).lines]
    return Code(tuple(lines)) if appendix is None else appended(Code(tuple(lines)), appendix)


def appended(ours: Code, appendix: Code) -> Code:
    """Add a user's code, which sees only those of our macros that begin with MC_."""
    macros = dict.fromkeys(found[1] for line in ours.lines if (found := _DEFINE.match(line.text)))
    endings = (Line(f"#undef {name}", ours.lines[0].file, 0) for name in macros)
    return Code((*ours.lines, *endings, *appendix.lines))


def read_text(path: Path) -> str:
    """Read a shader file. Bad bytes are replaced, since only comments can be other than ASCII."""
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _lines(text: str, file: str) -> Iterator[Line]:
    text = text.translate(_INVISIBLE)
    bare = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
    rows = enumerate(zip(bare.split("\n"), text.split("\n"), strict=True), start=1)
    return (Line(row, file, number, written) for number, (row, written) in rows)


def _user_lines(text: str, name: str) -> Iterator[Line]:
    return _lines(re.sub(r"\r\n?", "\n", text).replace("\0", "?"), name)


def _checked(line: Line, complaint: str) -> Line:
    """Refuse a leftover #include, on which moderngl would fail with an obscure error."""
    if re.search(r"#\s*include\b", line.text):
        raise InputError(f"{line.file}:{line.number}: {complaint}.")
    return line


def _expand_file(path: Path, search: Sequence[Path], seen: set[Path]) -> Iterator[Line]:
    seen.add(path.resolve())
    return _expand(_lines(read_text(path), str(path)), path.parent, search, seen)


def _expand(
    lines: Iterator[Line], beside: Path, search: Sequence[Path], seen: set[Path]
) -> Iterator[Line]:
    for line in lines:
        include = _INCLUDE.match(line.text)
        if not include:
            yield _checked(line, 'write an include as #include "name.glsl", with nothing after it')
            continue
        places = [folder / include[1] for folder in (beside, *search)]
        target = next((place for place in places if place.is_file()), None)
        if target is None:
            raise InputError(f"{line.file}:{line.number}: cannot find {include[1]!r} to include.")
        if target.resolve() not in seen:
            yield from _expand_file(target, search, seen)
