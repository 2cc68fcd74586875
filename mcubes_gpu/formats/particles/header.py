"""Parsing the titles, names and units above a table's numbers. Every guess gives a warning."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from mcubes_gpu.core import Floats, warn

from .columns import Columns, is_unit, named_columns
from .fields import COMMENT, fields_of, is_number
from .table import Numbered

Rows = Sequence[list[str]]  # the table's first rows, split into fields

_AXIS = re.compile(r"(?<![a-z])[xyz](?![a-z])|(?<=\b[a-z])[xyz]\b")
_NAME = re.compile(r'"[^"]*"|[^\s(\[]+(?:\s*[(\[][^)\]]*[)\]])?')  # a column's name and any unit
_LEAD = re.compile(r"^\s*(ITEM: ATOMS|(columns|fields|variables)\s*[:=]?|[^:,;]*:(?=\s))", re.I)
_NO_VALUES = re.compile(r"\b(na|nan|n/a|null)\b|^[^,;]+([,;]\s*){3}$", re.IGNORECASE)
_BETWEEN = re.compile(r"[\s\d]*|[-=_+|,;\s]*|\D*")  # a count, a rule, or words


def columns_under(above: Sequence[Numbered], rows: Rows, name: str) -> Columns:
    """Choose the columns. `above` lists the lines before the first row, nearest first."""
    for distance, (_, text) in enumerate(above):
        between = [line for line in above[:distance] if not COMMENT.match(line[1])]
        if (columns := header_columns(text, rows, [line for _, line in between])) is not None:
            for number, line in between:
                if not _BETWEEN.fullmatch(line) or _NO_VALUES.search(line):
                    raise ValueError(f"line {number} is no row of numbers: {line.strip()[:80]!r}")
            return columns
    for number, text in above:
        if (columns := _uneven_header(text, rows)) is not None:
            warn(f"Line {number} of {name} does not name each column once. Taking {columns}.")
            return columns
    return _unnamed(above, rows, name)


def header_columns(text: str, rows: Rows, below: Sequence[str] = ()) -> Columns | None:
    width = max(map(_width, rows))
    for names in _splits(text):
        if _width(names) == width - 1 and _has_row_names(text, rows):
            names = ["", *names]
        fits = width <= len(names) and _width(names) <= len(rows[0])
        if fits and (columns := named_columns(names, _units(below, names))) is not None:
            return columns
    return None


def _has_row_names(header: str, rows: Rows) -> bool:
    """Detect a first column of row names, which R writes with no heading."""
    first = [row[0].strip() for row in rows]
    counts = first == [str(number + 1) for number in range(len(first))]
    return counts or header.startswith('"') or not any(map(is_number, first))


def _units(lines: Sequence[str], names: list[str]) -> list[str]:
    """Find a row of units. If split by spaces, it is right-aligned, since ids have no unit."""
    for line in lines:
        for row in _splits(line):
            if sum(map(is_unit, row)) > 1 and len(row) <= len(names) + 1:
                return row if re.search(r"[,;\t]", line) else [""] * (len(names) - len(row)) + row
    return []


def _uneven_header(text: str, rows: Rows) -> Columns | None:
    """Find x, y and z side by side in a header that has too few names or too many."""
    for names in _splits(text):
        for some in (names, names[-len(rows[0]) :]):
            found = named_columns(some)
            if found and max(found.indices) < len(rows[0]) and np.ptp(found.indices[:3]) == 2:
                return found
    return None


def names_a_position(text: str) -> bool:
    return any(map(named_columns, _splits(text)))


def is_counter(rows: Rows, at: int) -> bool:
    """Return whether a column holds only names or whole numbers."""
    fields = [field.strip() for row in rows for field in row[at : at + 1]]
    return all(field.isdecimal() or not is_number(field) for field in fields)


def _splits(text: str) -> Iterator[list[str]]:
    """Yield each way to split a header, since a name may contain spaces."""
    text = text.strip("\r\n").lstrip("#/% ")
    for line in dict.fromkeys([text, _LEAD.sub("", text)]):
        yield from (fields_of(line, mark) for mark in ";,\t" if mark in line)
        yield [name.strip('"') for name in _NAME.findall(line)]
        yield re.split(r"\s{2,}", line.strip())


def _width(fields: list[str]) -> int:
    """Count the fields, ignoring trailing empty ones."""
    return max((at + 1 for at, field in enumerate(fields) if field.strip()), default=0)


def _unnamed(above: Sequence[Numbered], rows: Rows, name: str) -> Columns:
    used = [at for at, field in enumerate(rows[0]) if field.strip()]
    if len(used) > 3 and rows[0][used[0]].strip()[0].isalpha():  # a name, or an element
        used = used[1:]
    numbers = [at for at in used if is_number(rows[0][at])]
    ids = _id_count(rows, used)
    count = 4 if len(used) == len(numbers) == 4 + ids else 3
    columns = Columns(used[ids : ids + count] if len(used) >= 3 else [0, 1, 2])

    for number, text in above[:1]:
        is_comment = COMMENT.match(text)
        names = next((row for row in _splits(text) if _width(row) == _width(rows[0])), [])
        axes = ["".join(_AXIS.findall(one.lower())) for one in names[-len(used) :]]
        stems = {_AXIS.sub("", one.lower()).strip() for one in names[-len(used) :]}
        lacks_z = {"x", "y"} <= {*axes} and "z" not in axes
        if sorted(axes) == [*"xyz"] and len(stems) == 1:
            columns = Columns([used[axes.index(axis)] for axis in "xyz"])
        elif not is_comment and names and (len(used) > 3 or lacks_z):
            raise ValueError(
                f"its header, line {number}, does not say which columns are x, y and z"
            )
        elif is_comment or not (names or _AXIS.search(text.lower()) or _NO_VALUES.search(text)):
            break
        warn(f"Line {number} of {name} is not understood as a header. Taking {columns}.")
        return columns
    if ids or len(numbers) > 4 or (len(numbers) == 4 and not _looks_like_radii(rows, columns)):
        warn(f"{name} has {len(numbers)} columns and no header to name them. Taking {columns}.")
    return columns


def _id_count(rows: Rows, used: list[int]) -> int:
    """Count the columns before a position: a running number, and then perhaps a type."""
    try:
        table = _numbers(rows, used)
    except ValueError:
        return 0
    count = int((table == table.round()).all(axis=0).argmin())
    position = table[:, count : count + 3]
    if len(table) < 4 or position.shape[1] < 3 or (np.diff(table[:, 0]) != 1).any():
        return 0
    return count if np.ptp(position, axis=0).all() else 0


def _numbers(rows: Rows, indices: Sequence[int]) -> Floats:
    return np.array([[row[at].replace(",", ".") for at in indices] for row in rows], float)


def _looks_like_radii(rows: Rows, columns: Columns) -> bool:
    try:
        table = _numbers(rows, columns.indices)
    except (ValueError, IndexError):  # reading the rows will report this
        return True
    is_whole = (table == table.round()).all(axis=0)
    is_index = is_whole[0] and (not is_whole[1:3].any() or (np.diff(table[:, 0]) == 1).all())
    too_large = table[:, -1].max() > np.ptp(table[:, :3], axis=0).max()
    return len(table) < 3 or not (is_index or too_large)
