"""Particles as text: plain columns, perhaps under a header, or a chemist's XYZ file."""

import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from mcubes_gpu.core import Floats
from mcubes_gpu.formats.particles.table import Numbered, named_columns, rows

Batches = Iterator[Floats]

_COMMENT = re.compile(r"\s*(//|%|#(?!N/A|[A-Z/0]+[!?]|[0-9a-f]{6}\b))")  # not #DIV/0! or a colour
_REMARK = re.compile(r"(?<=\S)\s+#\s.*")
_STARTS_WITH_A_NUMBER = re.compile(r"\s*[-+]?\.?\d[\d.]*[\s,;]+[^\s,;]")
_PROPERTIES = re.compile(r'Properties="?([\w:]+)', re.IGNORECASE)
_HEADER_LINES = 4


def read(path: Path) -> Batches:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        plain = (_REMARK.sub("", t) if "#" in t else t.replace("−", "-") for t in file)
        lines = itertools.dropwhile(_is_blank, enumerate(plain, start=1))
        start = list(itertools.islice(lines, 2))
        if start and "\0" in start[0][1]:
            raise ValueError("it is not UTF-8 text. Save it as UTF-8")
        if start and start[0][1].strip().isdecimal():
            yield from _counted(int(start[0][1]), start[-1][1], lines)
        else:
            yield from _columns(itertools.chain(start, lines))


def _counted(count: int, comment: str, lines: Iterator[Numbered]) -> Batches:
    """A count, a comment, and that many atoms. Only the first frame is read."""
    rest = itertools.filterfalse(_is_blank, lines)
    if count and (first := next(rest, None)):
        fields = _fields(first[1], delimiter := "," if "," in first[1] else None)
        # The element comes first, as a symbol or a number, where there is one.
        at = int(not _is_number(fields[0]) or (len(fields) > 3 and fields[0].isdecimal()))
        if len(fields) > at + 3 and fields[at].isalpha():
            at += 1
        columns = named_columns(_properties(comment)) or [at, at + 1, at + 2]
        atoms = itertools.islice(itertools.chain([first], rest), count)
        for batch in rows(atoms, delimiter, columns, max(len(fields), max(columns) + 1)):
            count -= len(batch)
            yield batch
    if count:
        raise ValueError(
            f"after its count and its line of comment, it lacks {count:,} of its atoms"
        )


def _properties(comment: str) -> list[str]:
    """The columns' names, from an extended XYZ file's name:type:count triples."""
    parts = found[1].split(":") if (found := _PROPERTIES.search(comment)) else []
    names: list[str] = []
    for name, count in zip(parts[::3], parts[2::3], strict=False):
        names += "xyz" if name == "pos" else [name] * min(int(count), 1000)
    return names


def _columns(lines: Iterator[Numbered]) -> Batches:
    """Whatever comes before the first row of numbers may be titles, names and units."""
    filled, above = itertools.filterfalse(_is_blank, lines), list[str]()
    for first in filled:
        if _is_data(first[1]):
            break
        above = [first[1], *above[:_HEADER_LINES]]
    else:
        if not any(named_columns(_names(text)) for text in above):
            raise ValueError("it holds no rows of numbers")
        return
    data: Iterator[Numbered] = (line for line in filled if not _COMMENT.match(line[1]))
    second = list(itertools.islice(data, 1))
    if second and not above and (names := _numbered_header(first[1], second[0][1])):
        first, above = second.pop(), [names]

    data, delimiter = itertools.chain([first], second, data), _delimiter(first[1])
    if delimiter == ";":  # as a spreadsheet saves it where the comma is the decimal mark
        data = ((number, text if "." in text else text.replace(",", ".")) for number, text in data)
    fields = _fields(first[1], delimiter)
    yield from rows(data, delimiter, _wanted(fields, above), max(len(fields), 3))


def _numbered_header(first: str, second: str) -> str | None:
    """The names that pandas means by 0, 1, 2 over columns of decimals."""
    found = re.fullmatch(r"([,\t]?)0[,\t]1[,\t]2([,\t]3)?\s*", first)
    if not found or not (found[1] or "." in second):
        return None
    names = "x,y,z,radius" if found[2] else "x,y,z"
    return f",{names}" if found[1] else names


def _wanted(fields: list[str], above: list[str]) -> list[int]:
    for text in above:
        names = _names(text)
        if len(names) == len(fields) - 1:  # R gives the column of row names no name
            names = ["", *names]
        if len(names) >= len(fields) and (named := named_columns(names[-len(fields) :])):
            return named
    used = [at for at, field in enumerate(fields) if field.strip()]
    if len(used) > 3 and fields[used[0]].strip()[0].isalpha():  # a name, or an element
        used = used[1:]
    header = _names(above[0].lower()) if above and not _COMMENT.match(above[0]) else []
    if len(header) == len(fields) and (len(used) > 3 or {"x", "y"} <= {*header}):
        raise ValueError("its header does not say which columns are x, y and z")
    if len(used) == 4 and _is_number(fields[used[3]]):
        return used
    return used[:3] if len(used) >= 3 else [0, 1, 2]


def _names(text: str) -> list[str]:
    return _fields(text.lstrip("#/% "), _delimiter(text))


def _delimiter(text: str) -> str | None:
    """Tabs that merely line numbers up are spaces."""
    marks = ";," if re.fullmatch(r"[-+.\deE\s]*", text) else ";,\t"
    return next((mark for mark in marks if mark in text), None)


def _fields(text: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return [field.strip('"') for field in text.split()]
    line = text.rstrip("\n")[:100_000]
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _is_data(text: str) -> bool:
    numbers = sum(map(_is_number, _fields(text, _delimiter(text))))
    return not _COMMENT.match(text) and (numbers > 1 or bool(_STARTS_WITH_A_NUMBER.match(text)))


def _is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


def _is_blank(line: Numbered) -> bool:
    return not line[1].strip(" \t\r\n,;\x1a")
