"""Particles as text: plain columns, perhaps under a header, or a chemist's XYZ file."""

import csv
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.formats.particles.table import Numbered, named_columns, rows


def read(path: Path) -> Iterator[NDArray[np.float64]]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = itertools.dropwhile(_is_blank, enumerate(file, start=1))
        start = list(itertools.islice(lines, 2))
        if start and "\0" in start[0][1]:
            raise ValueError("it is not UTF-8 text. Save it as UTF-8")
        if start and start[0][1].strip().isdecimal():
            yield from _counted(int(start[0][1]), lines)
        else:
            yield from _columns(itertools.chain(start, lines))


def _counted(count: int, lines: Iterator[Numbered]) -> Iterator[NDArray[np.float64]]:
    """A count, a comment, and that many atoms. Only the first frame is read."""
    rest = itertools.filterfalse(_is_blank, lines)
    if count and (first := next(rest, None)):
        fields = _fields(first[1], delimiter := _delimiter(first[1]))
        # The element comes first, as a symbol or a number, where there is one.
        at = int(not _is_number(fields[0]) or (len(fields) > 3 and fields[0].isdecimal()))
        atoms = itertools.islice(itertools.chain([first], rest), count)
        for batch in rows(atoms, delimiter, range(at, at + 3), max(len(fields), at + 3)):
            count -= len(batch)
            yield batch
    if count:
        raise ValueError(f"it is cut short: it lacks {count:,} of the atoms that it announces")


def _columns(lines: Iterator[Numbered]) -> Iterator[NDArray[np.float64]]:
    header, first = "", None
    for line in itertools.filterfalse(_is_blank, lines):
        if not _is_comment(line) and (header or _is_data(line[1])):
            if _is_data(line[1]):
                first = line
                break
            if not _is_comment((0, header)):
                raise ValueError(f"line {line[0]} holds no numbers: {line[1].strip()[:80]!r}")
        header = line[1]
    if first is None:
        return
    delimiter = _delimiter(first[1])
    fields = _fields(first[1], delimiter)
    names = _fields(header.strip().lstrip("#/% "), _delimiter(header))
    columns = named_columns(names) if len(names) == len(fields) else None
    if columns is None:
        at = int(len(fields) > 3 and not _is_number(fields[0]))  # a name, or an element
        has_radius = len(fields) - at == 4 and _is_number(fields[-1])
        if has_radius and len(names) == len(fields) and not _is_comment((0, header)):
            raise ValueError("its header does not say which columns are x, y, z and radius")
        columns = list(range(at, at + 3 + has_radius))
    data = (line for line in lines if not _is_blank(line) and not _is_comment(line))
    yield from rows(itertools.chain([first], data), delimiter, columns, max(len(fields), 3))


def _delimiter(text: str) -> str | None:
    return next((mark for mark in ";," if mark in text), None)


def _fields(text: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return [field.strip('"') for field in text.split()]
    return next(csv.reader([text.strip()[:100_000]], delimiter=delimiter, skipinitialspace=True))


def _is_data(text: str) -> bool:
    return (
        any(map(_is_number, _fields(text, _delimiter(text)))) or text.lstrip()[0] in "-.0123456789"
    )


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _is_blank(line: Numbered) -> bool:
    return not line[1].strip(" \t\r\n,;\x1a")


def _is_comment(line: Numbered) -> bool:
    return line[1].lstrip().startswith(("#", "//", "%"))
