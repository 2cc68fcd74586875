"""The polygons of a PLY file. trimesh cannot read binary ones that differ in size."""

import contextlib
import io
import itertools
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.formats.particles.ply import OLD_NAMES, read_header, vertex_layout

from .file_colors import file_colors
from .text import Polygons, lines_of

_Rows = list[Array] | Array
_CHANNELS = [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], [*"rgb"]]


class _Property(NamedTuple):
    name: str
    kind: np.dtype[Any]
    length: np.dtype[Any] | None  # the type of a list's length


def ply_polygons(data: bytes) -> Polygons:
    header = read_header(file := io.BytesIO(data))
    order, count, record = vertex_layout(header)
    faces, properties = _face_layout(header, order)
    names = record.names or ()
    if order:
        if len(data) < (start := file.tell() + count * record.itemsize):
            raise EOFError
        table = np.frombuffer(data, record.newbyteorder(order), count, file.tell())
        columns = {name: table[name] for name in names}
        rows = _binary_rows(data, start, faces, properties)
    else:
        lines = [words for _, words in lines_of(file.read().decode("latin-1"))]
        if len(lines) < count + faces:
            raise EOFError
        table = np.array(lines[:count], float).reshape(count, len(names))
        columns = dict(zip(names, table.T, strict=True))
        rows = [_text_row(words, properties) for words in lines[count : count + faces]]
    if isinstance(rows, np.ndarray):
        sizes, corners = np.full(faces, rows.shape[1]), rows.ravel()
    else:
        sizes = np.array(list(map(len, rows)), np.intp)
        corners = np.concatenate([sizes[:0], *rows])
    vertices, colors = np.column_stack([columns[axis] for axis in "xyz"]), None
    if channels := next((some for some in _CHANNELS if columns.keys() >= {*some}), None):
        colors = file_colors(np.column_stack([columns[n] for n in channels]), record[channels[0]])
    return Polygons(vertices, sizes, corners.astype(np.intp), colors)


def _face_layout(header: list[list[str]], order: Any) -> tuple[int, list[_Property]]:
    """Return the number of faces, and their properties, of which the first list has the corners."""
    starts = [at for at, words in enumerate(header) if words[:1] == ["element"] and words[2] != "0"]
    if len(starts) < 2 or header[starts[1]][1] != "face":
        raise ValueError("it has no faces after its vertices")
    lines = itertools.takewhile(lambda words: words[:1] != ["element"], header[starts[1] + 1 :])
    properties = [_property(words, order) for words in lines if words[:1] == ["property"]]
    if not any(_has_corners(one) for one in properties):
        raise ValueError("its faces have no vertex_indices")
    return int(header[starts[1]][2]), properties


def _property(words: list[str], order: Any) -> _Property:
    def kind_of(name: str) -> np.dtype[Any]:
        return np.dtype(OLD_NAMES.get(name, name)).newbyteorder(order or "=")

    with contextlib.suppress(TypeError):
        match words:
            case [_, "list", length, kind, name]:
                return _Property(name, kind_of(kind), kind_of(length))
            case [_, kind, name]:
                return _Property(name, kind_of(kind), None)
    raise ValueError(f"its faces cannot have a {' '.join(words)}")


def _has_corners(one: _Property) -> bool:
    return one.length is not None and one.name in ("vertex_indices", "vertex_index")


def _text_row(words: list[str], properties: list[_Property]) -> Array:
    at = 0
    for one in itertools.takewhile(lambda one: not _has_corners(one), properties):
        at += 1 if one.length is None else 1 + int(words[at])
    if len(words) <= at + (size := int(words[at])):
        raise EOFError
    return np.array(words[at + 1 : at + 1 + size], np.intp)


def _binary_rows(data: bytes, start: int, faces: int, properties: list[_Property]) -> _Rows:
    """Read the faces one at a time, unless all are laid out as the first is."""
    rows = list[Array]()
    while len(rows) < faces:
        row, end, counts = _binary_row(data, start, properties)
        if not rows and start + faces * (end - start) <= len(data):
            table = np.frombuffer(data, np.uint8, faces * (end - start), start).reshape(faces, -1)
            if (table[:, counts] == table[0, counts]).all():
                first = row.ctypes.data - table.ctypes.data
                return np.ascontiguousarray(table[:, first : first + row.nbytes]).view(row.dtype)
        rows.append(row)
        start = end
    return rows


def _binary_row(
    data: bytes, start: int, properties: list[_Property]
) -> tuple[Array, int, list[int]]:
    """Return a face's corners, where it ends, and which of its bytes are its lists' lengths."""
    at, counts = start, list[int]()
    for one in properties:
        size = 1
        if one.length is not None:
            if at + one.length.itemsize > len(data):
                raise EOFError
            size = max(int(np.frombuffer(data, one.length, 1, at)[0]), 0)
            counts += range(at - start, at - start + one.length.itemsize)
            at += one.length.itemsize
        if at + size * one.kind.itemsize > len(data):
            raise EOFError
        if _has_corners(one):
            row = np.frombuffer(data, one.kind, size, at)
        at += size * one.kind.itemsize
    return row, at, counts
