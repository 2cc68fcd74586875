"""Labels' names and colours, from the tables of 3D Slicer, FreeSurfer, ITK-SNAP and others."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from mcubes_gpu.core import InputError, byte_size, printable, some_of, warn
from mcubes_gpu.geometry import Segment, color_of
from mcubes_gpu.geometry.colors import as_bytes

_MAX_BYTES = 1 << 24
_MAX_LINE = 10_000  # characters

Lines = list[tuple[int, str]]  # each line's number and text
Row = tuple[int, str, str, list[str]]  # line number, label, name and colour, as written

_SNAP = re.compile(r'(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s+\S+\s+[01]\s+[01]\s+"(.*)"')
# The titles that a column has in a header row, in lower case and with only their letters.
_TITLES = {
    "label": ("labelvalue", "id", "index", "idx", "labelid", "labelindex", "no", "value", "label"),
    "name": ("name", "labelname", "structname", "structure", "region", "label"),
    "hex": ("color", "colour", "hex", "colorhextriplet"),
    **{one[0]: (f"color{one[0]}", one[0], one) for one in ("red", "green", "blue")},
}
_NUMBER = re.compile(r"[-+]?[\d.]+")
_EXPECTED = 'A line is `label name R G B A`, or ITK-SNAP\'s `label R G B A 1 1 "name"`.'


def read_color_table(path: Path) -> dict[int, Segment]:
    where = f"Cannot read the colour table {path}"
    try:
        if (size := path.stat().st_size) > _MAX_BYTES:
            raise ValueError(f"it has {byte_size(size)}, and {byte_size(_MAX_BYTES)} is the limit")
        segments, repeated = {}, []
        rows = list(_rows(path.read_text(encoding="utf-8-sig")))
        if {word for *_, color in rows for word in color} - {"0", "0.0"} == {"1.0"}:
            raise ValueError("its colours run from 0 to 1, and must run from 0 to 255")
        for number, label, name, color in rows:
            if not re.fullmatch(r"[-+]?\d{1,20}", label := label.removesuffix(".0")):
                raise ValueError(f"line {number} starts with {label[:30]!r}, which is no label")
            if int(label) in segments:
                repeated.append(label)
            segments[int(label)] = Segment(name, _color(color, number) if color else None)
        if not segments:
            raise ValueError("it names no label")
    except UnicodeDecodeError:
        raise InputError(f"{where}: it is not UTF-8 text.") from None
    except OSError as error:
        raise InputError(f"{where}: {error.strerror}.") from None
    except (ValueError, csv.Error) as error:
        raise InputError(printable(f"{where}: {str(error).rstrip('.')}. {_EXPECTED}")) from None
    if repeated:
        warn(f"{path.name} names some labels twice, and the last counts: {some_of(repeated)}.")
    return segments


def _rows(text: str) -> Iterator[Row]:
    stripped = enumerate((line.strip(" \t\x1a") for line in text.split("\n")), start=1)
    lines = [(number, line) for number, line in stripped if line]
    if any(len(line) > _MAX_LINE or "\0" in line for _, line in lines):
        raise ValueError("it is not lines of UTF-8 text")
    for start, (_, line) in enumerate(lines):
        if not re.match(r"[-+#\d]", line) and "label" in _columns(_cells(line, line)):
            return _csv_rows(lines[start:])
    lines = [(number, line) for number, line in lines if not line.startswith("#")]
    if lines and {"label", "name"} <= (columns := _columns(lines[0][1].split())).keys():
        if len({len(line.split()) for _, line in lines}) == 1:  # the columns are lined up by spaces
            return _csv_rows([(number, "\t".join(line.split())) for number, line in lines])
        places = [columns.get(meaning, -1) for meaning in ("label", "name", *"rgb")]
        lines = lines[1:] if places == sorted(places) else lines
    if lines and _SNAP.match(lines[0][1]):
        return _snap_rows(lines)
    # FreeSurfer may add a tissue type after the alpha.
    return _plain_rows(lines, most_numbers=5 if "#ctTissueType" in text else 4)


def _cells(line: str, header: str) -> list[str]:
    """Split a row of a table. A spreadsheet may have saved it with semicolons or tabs."""
    return next(csv.reader([line], delimiter=max(",;\t", key=header.count)))


def _columns(header: list[str]) -> dict[str, int]:
    """Find what each column of a header holds. A row that has a number is no header."""
    titles = [re.sub("[^a-z]", "", title.lower()) for title in header]
    if len(header) < 2 or any(_NUMBER.fullmatch(title.strip()) for title in header):
        return {}
    found: dict[str, int] = {}
    for meaning, known in _TITLES.items():
        places = (titles.index(title) for title in known if title in titles)
        if (place := next((at for at in places if at not in found.values()), None)) is not None:
            found[meaning] = place
    return found


def _csv_rows(lines: Lines) -> Iterator[Row]:
    header, *rows = (_cells(line, lines[0][1]) for _, line in lines)
    if not {"name", "r"} & (columns := _columns(header)).keys():
        raise ValueError("it has no Name column, and no Color_R")
    # Beside a running number, a column of whole numbers that is titled "label" has the labels.
    for at in (at for at, title in enumerate(header) if title.strip().lower() == "label"):
        is_whole = all(re.fullmatch(r"\s*-?\d+\s*", "".join(row[at : at + 1])) for row in rows)
        columns["label"] = at if is_whole and at != columns.get("name") else columns["label"]
    for (number, line), row in zip(lines[1:], rows, strict=True):
        if any(map(str.strip, row)) and not re.match(r"#(\s|\d)", line):
            cells = {meaning: "".join(row[at : at + 1]).strip() for meaning, at in columns.items()}
            color = [cells.get(channel, "") for channel in "rgb"]
            if (given := cells.get("hex", "")) not in ("", "n/a") and not any(color):
                code = re.fullmatch(r"#?([0-9a-fA-F]{6})([0-9a-fA-F]{2})?", given)
                color = list(map(str, as_bytes(color_of(f"#{code[1]}" if code else given))))
            yield number, cells["label"], cells.get("name", ""), color if any(color) else []


def _snap_rows(lines: Lines) -> Iterator[Row]:
    for number, line in lines:
        if not (found := _SNAP.match(line)):
            raise ValueError(f"line {number} is not as ITK-SNAP writes them")
        label, *color, name = found.groups()
        yield number, label, name, color


def _plain_rows(lines: Lines, most_numbers: int) -> Iterator[Row]:
    """Names may end in a number, so the row with the fewest numbers sets the column count."""
    rows = [(number, _words(line)) for number, line in lines]
    counts = [_trailing_numbers(words[2:]) for _, words in rows]
    if (columns := min([*counts, most_numbers])) < 3:
        number, words = rows[counts.index(columns)]
        raise ValueError(f"line {number} is {' '.join(words)[:60]!r}")
    for (number, words), count in zip(rows, counts, strict=True):
        if columns == 3 and count > 3:
            raise ValueError(f"line {number} ends in {count} numbers, but another in 3")
        yield number, words[0], " ".join(words[1:-columns]), words[-columns:][:3]


def _words(line: str) -> list[str]:
    """Split at plain spaces and tabs. Others are part of a name, unless the row needs them."""
    text = re.split(r"[ \t]#", line)[0].strip()
    words = re.split(r"\s*[ \t]\s*", text)
    return words if _NUMBER.fullmatch(words[0]) and _trailing_numbers(words) > 2 else text.split()


def _trailing_numbers(words: list[str]) -> int:
    others = (count for count, word in enumerate(reversed(words)) if not _NUMBER.fullmatch(word))
    return next(others, len(words))


def _color(words: list[str], number: int) -> tuple[float, float, float]:
    if not all(re.fullmatch(r"\d{1,3}(\.0*)?", word) and float(word) < 256 for word in words):
        raise ValueError(f"line {number}'s colour is not three whole numbers from 0 to 255")
    red, green, blue = (float(word) / 255 for word in words)
    return red, green, blue
