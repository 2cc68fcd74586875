"""The vertices and the polygons of OBJ and of text STL.

trimesh reads these too, but it gives a part of a damaged file in silence, and no line's number.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Indices

from .file_colors import file_colors

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_POINT = re.compile(" ".join([_NUMBER] * 3), re.ASCII)
_INDEX = re.compile(r"-?\d{1,18}")


class Polygons(NamedTuple):
    vertices: Array
    sizes: Indices
    corners: Indices  # each polygon's vertices, end to end
    colors: Array | None = None  # the vertices' sRGB, from 0 to 1


def stl_polygons(data: bytes) -> Polygons:
    points, ends, is_ended = list[str](), [0], True
    for number, (word, *rest) in lines_of(data.decode("utf-8-sig", "replace").lower()):
        if word == "vertex":
            points.append(_point(rest, number))
        elif word == "endloop":
            ends.append(len(points))
        is_ended = word == "endsolid" or (is_ended and word != "vertex")
    if not is_ended:
        raise EOFError
    if ends[-1] < len(points) or (np.diff(ends) < 3).any():
        raise ValueError("one of its facets is damaged")
    return Polygons(_vertices(points), np.diff(ends), np.arange(len(points)))


def obj_polygons(data: bytes) -> Polygons:
    text = re.sub(r"#[^\r\n]*", "", data.decode("utf-8-sig", "replace"))
    points, corners, sizes, highest = list[str](), list[int](), [], (0, 0)
    colors = dict[int, str]()  # they follow the coordinates, perhaps with an alpha
    for number, (word, *rest) in lines_of(re.sub(r"\\[ \t]*(\r\n?|\n)", " ", text)):
        if word == "v":
            if len(rest) in (6, 7) and _POINT.fullmatch(color := " ".join(rest[3:6])):
                colors[len(points)] = color
            points.append(_point(rest, number))
        elif word == "f":
            written = [corner.partition("/")[0] for corner in rest]
            if len(written) < 3 or not all(map(_INDEX.fullmatch, written)):
                raise ValueError(f"line {number} needs three or more vertices' numbers")
            own = [n + len(points) if n < 0 else n - 1 for n in map(int, written)]
            if min(own) < 0:
                raise ValueError(f"line {number} has a vertex that is not in the file")
            corners += own
            sizes.append(len(own))
            highest = max(highest, (max(own), number))
    if sizes and highest[0] >= len(points):
        raise ValueError(f"line {highest[1]} has a vertex that is not in the file")
    rows = np.full((len(points) if colors else 0, 3), np.nan)
    rows[list(colors)] = _vertices(list(colors.values()))
    polygons = np.array(sizes, np.intp), np.array(corners, np.intp)
    return Polygons(_vertices(points), *polygons, file_colors(rows))


def lines_of(text: str) -> Iterator[tuple[int, list[str]]]:
    """Split each line that is not blank into words, and give it its number."""
    lines = enumerate(map(str.split, re.split(r"\r\n?|\n", text)), start=1)
    return ((number, words) for number, words in lines if words)


def _point(words: list[str], number: int) -> str:
    if not _POINT.fullmatch(point := " ".join(words[:3])):
        raise ValueError(f"line {number} needs three finite numbers, with a point for decimals")
    return point


def _vertices(points: list[str]) -> Array:
    return np.fromstring(" ".join(points), sep=" ").reshape(-1, 3)
