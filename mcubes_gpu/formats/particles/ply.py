"""The vertices of a PLY file, text or binary, a batch at a time."""

import contextlib
import io
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from mcubes_gpu.core import warn
from mcubes_gpu.formats.text import check_line_ends

from .columns import Columns, named_columns
from .table import BATCH, ParticleRows, batches

_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
OLD_NAMES = {"char": "i1", "uchar": "u1", "int": "i4", "uint": "u4", "float": "f4"}
_MAX_HEADER_LINES = 10_000


def read(path: Path, sized: bool) -> Iterator[ParticleRows]:
    with path.open("rb") as file:
        header = read_header(file)
        order, count, record = vertex_layout(header)
        names = record.names or ()
        columns = named_columns(names)
        if columns is None:
            raise ValueError("its vertices have no x, y and z")
        columns = columns.wanted(sized)
        if order:
            found = _records(file, record.newbyteorder(order), count, columns)
        else:
            lines = enumerate(io.TextIOWrapper(file, "latin-1"), start=len(header) + 2)
            filled = (line for line in lines if line[1].strip())
            found = batches(itertools.islice(filled, count), None, columns, len(names))
        for batch in found:
            count -= len(batch.rows)
            yield batch
    if count:
        raise ValueError(f"it is cut short: it lacks {count:,} of its vertices")
    if _count_of_faces(header):
        warn(
            f"{path.name} is a mesh. Its faces are ignored, and its vertices are read as particles."
        )


def face_count(path: Path) -> int:
    """Return the number of faces that the header states, or 0 if it cannot be read."""
    with contextlib.suppress(OSError, ValueError), path.open("rb") as file:
        return _count_of_faces(read_header(file))
    return 0


def _count_of_faces(header: list[list[str]]) -> int:
    elements = (["element", "face"], ["element", "tristrips"])
    return sum(int(words[-1]) for words in header if words[:2] in elements)


def read_header(file: BinaryIO) -> list[list[str]]:
    lines: list[list[str]] = []
    while len(lines) < _MAX_HEADER_LINES and (line := file.readline(10_000)):
        words = check_line_ends(line).decode("utf-8-sig", "replace").split()
        if not lines and words != ["ply"]:
            break
        if words == ["end_header"]:
            return lines
        lines.append(words)
    raise ValueError("it does not start with a whole PLY header")


def vertex_layout(header: list[list[str]]) -> tuple[Any, int, np.dtype[Any]]:
    order, count, fields, reading = None, None, [], False
    for words in header:
        match words:
            case ["format", name, *_]:
                order = _ORDERS.get(name)
            case ["element", name, number]:
                reading = name == "vertex"
                if count is None and not reading and number != "0":
                    raise ValueError(f"its first element is {name}, not vertex")
                count = int(number) if reading else count
            case ["property", kind, name] if reading:
                fields.append((name, OLD_NAMES.get(kind, kind)))
            case ["property", *_] if reading:
                raise ValueError(f"its vertices cannot have a {' '.join(words)}")
    if order is None or count is None or count < 0:
        raise ValueError("its header lacks a known format or a count of vertices")
    try:
        record = np.dtype(fields)
    except TypeError as error:
        raise ValueError(f"its header has an unknown type ({error})") from None
    if any(record[name].kind not in "iuf" for name, _ in fields):
        raise ValueError("its header has a type that is not a number")
    return order, count, record


def _records(
    file: BinaryIO, record: np.dtype[Any], count: int, columns: Columns
) -> Iterator[ParticleRows]:
    for first in range(0, count, BATCH):
        data = file.read(record.itemsize * min(BATCH, count - first))
        if not data:
            return
        table = np.frombuffer(data, record, len(data) // record.itemsize)
        yield ParticleRows.of(np.column_stack([table[name] for name in columns.names]), columns)
