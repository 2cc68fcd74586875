"""Particles as text: plain columns, perhaps under a header, or a chemist's XYZ file."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from mcubes_gpu.core import some_of, warn

from . import header
from .columns import Columns, named_columns
from .fields import COMMENT, delimiter_of, fields_of, is_number
from .table import Numbered, ParticleRows, batches
from .totals import without_bare_total, without_labelled_totals

_END_COMMENT = re.compile(r"(?<=[\d.])\s+#\s.*|(?<=\S)\s+#\s(?!.*[,;\t] *-?[\d.]+\s*$).*")
_STARTS_WITH_A_NUMBER = re.compile(r"\s*[-+]?\.?\d[\d.]*[\s,;]+[^\s,;]")
_PROPERTIES = re.compile(r'Properties="?([\w:]+)', re.IGNORECASE)
_HEADER_LINES = 50
_SAMPLE_ROWS = 100  # rows examined to choose the columns


def read(path: Path, sized: bool) -> Iterator[ParticleRows]:
    with _opened(path) as (count, start, lines):
        if count is None:
            yield from _table(itertools.chain(start, lines), path.name, sized)
        else:
            yield from _xyz_frame(count, start[-1][1], lines, path.name, sized)


def elements(path: Path, check_count: Callable[[int], None]) -> list[str]:
    """Return the word that names each atom's element, in the first frame of an XYZ file."""
    with _opened(path) as (count, _, lines):
        if count is None:
            raise ValueError("an XYZ file starts with its number of atoms, and a line of comment")
        check_count(count)
        atoms = itertools.islice(itertools.filterfalse(_is_blank, lines), count)
        rows = [fields_of(text, "," if "," in text else None) for _, text in atoms]
    if any(len(row) < 4 for row in rows):
        raise ValueError("each atom's line must have its element, and then x, y and z")
    return [next((word for word in row[:4] if word[:1].isalpha()), row[0]) for row in rows]


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[int | None, list[Numbered], Iterator[Numbered]]]:
    """Yield the number of atoms if this is an XYZ file, the first two lines, and the others."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        plain = ((_END_COMMENT.sub("", t) if "#" in t else t).replace("−", "-") for t in file)
        lines = itertools.dropwhile(_is_blank, enumerate(plain, start=1))
        start = list(itertools.islice(lines, 2))
        if start and "\0" in start[0][1]:
            raise ValueError("it is not UTF-8 text. Save it as UTF-8")
        yield int(start[0][1]) if start and start[0][1].strip().isdecimal() else None, start, lines


def _xyz_frame(
    count: int, comment: str, lines: Iterator[Numbered], name: str, sized: bool
) -> Iterator[ParticleRows]:
    rest = itertools.filterfalse(_is_blank, lines)
    atoms = itertools.islice(rest, count)
    if sample := list(itertools.islice(atoms, _SAMPLE_ROWS)):
        delimiter = "," if "," in sample[0][1] else None
        rows = [fields_of(text, delimiter) for _, text in sample]
        columns = named_columns(_properties(comment)) or header.header_columns(comment, rows)
        columns = (columns or _after_the_element(rows, name)).wanted(sized)
        width = max(len(rows[0]), max(columns.indices) + 1)
        for batch in batches(itertools.chain(sample, atoms), delimiter, columns, width):
            count -= len(batch.rows)
            yield batch
    if count:
        raise ValueError(
            f"after its count and its line of comment, it lacks {count:,} of its atoms"
        )
    if following := next(rest, None):
        what = "more frames" if following[1].strip().isdecimal() else "more than its count says"
        warn(f"{name} holds {what}. Nothing from line {following[0]} on is read.")


def _after_the_element(rows: list[list[str]], name: str) -> Columns:
    first = rows[0]
    at = int(not is_number(first[0]) or (len(first) > 3 and header.is_counter(rows, 0)))
    if len(first) > at + 3 and first[at].isalpha():
        at += 1
    columns = Columns([at, at + 1, at + 2])
    if len(first) > at + 3 and (is_number(first[0]) or header.is_counter(rows, at)):
        warn(f"{name} has {len(first)} columns and no names for them. Taking {columns}.")
    return columns


def _properties(comment: str) -> list[str]:
    """Return the column names from an extended XYZ file's name:type:count triples."""
    parts = found[1].split(":") if (found := _PROPERTIES.search(comment)) else []
    names: list[str] = []
    for name, count in zip(parts[::3], parts[2::3], strict=False):
        names += "xyz" if name == "pos" else [name] * min(int(count), 1000)
    return names


def _table(lines: Iterator[Numbered], name: str, sized: bool) -> Iterator[ParticleRows]:
    filled, above = itertools.filterfalse(_is_blank, lines), list[Numbered]()
    for first in filled:
        if _is_data(first[1]):
            break
        above = [first, *above[:_HEADER_LINES]]
    else:
        if not any(header.names_a_position(text) for _, text in above):
            raise ValueError("it holds no rows of numbers")
        if any(_is_data(text.lstrip("#/% ")) for _, text in above):
            raise ValueError("all its rows start as comments do, with #, % or //")
        return
    comments = [line for line in above if COMMENT.match(line[1])]
    data = without_labelled_totals(_uncommented(itertools.chain([first], filled), comments), name)
    sample = list(itertools.islice(data, _SAMPLE_ROWS))
    if sample[1:] and not above and (names := _numbered_header(first[1], sample[1][1], name)):
        above = [(sample.pop(0)[0], names)]

    delimiter = delimiter_of(sample[0][1])
    rows = [fields_of(text, delimiter) for _, text in sample]
    full_rows = [row for row in rows if len(row) == len(rows[0])]
    columns = header.columns_under(above, full_rows, name).wanted(sized)
    data = itertools.chain(sample, data)
    if delimiter == ";":  # spreadsheets use semicolons where the comma is the decimal mark
        data = ((number, text if "." in text else text.replace(",", ".")) for number, text in data)
    yield from without_bare_total(batches(data, delimiter, columns, max(len(rows[0]), 3)), name)
    skipped = [  # a row whose name starts with # looks like a comment
        number
        for number, text in comments
        if len(fields := fields_of(text, delimiter)) == len(rows[0])
        if all(is_number(fields[at]) for at in columns.indices)
    ]
    if skipped:
        warn(f"These lines of {name} look like rows, but are comments: {some_of(sorted(skipped))}.")


def _uncommented(lines: Iterator[Numbered], comments: list[Numbered]) -> Iterator[Numbered]:
    for line in lines:
        if not COMMENT.match(line[1]):
            yield line
        elif len(comments) < 10_000:
            comments.append(line)


def _numbered_header(first: str, second: str, name: str) -> str | None:
    """Translate pandas' default header, 0, 1, 2 and so on, into column names."""
    fields = [field.strip() for field in re.split(r"[,;\t]| +", first.rstrip().lstrip(" "))]
    has_index, count = not fields[0], len(fields) - (not fields[0])
    is_numbered = count >= 3 and fields[has_index:] == [str(at) for at in range(count)]
    if not is_numbered or not (has_index or "." in second):
        return None
    if not has_index and not re.search(r"[,\t]", first):
        warn(f"The first line of {name} is taken for a particle, though it may number the columns.")
        return None
    if not has_index or count > 4:
        warn(f"The first line of {name} is taken to number its columns, which start with x, y, z.")
    others = ["radius"] if count == 4 else ["other"] * (count - 3)
    return ("," if has_index else "") + ",".join([*"xyz", *others])


def _is_blank(line: Numbered) -> bool:
    return not line[1].strip().strip(" \t,;\x1a")


def _is_data(text: str) -> bool:
    numbers = sum(map(is_number, fields_of(text, delimiter_of(text))))
    return not COMMENT.match(text) and (numbers > 1 or bool(_STARTS_WITH_A_NUMBER.match(text)))
