"""Helpers that the mesh writers share."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from mcubes_gpu.core import Array, printable, track
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.geometry.mesh import FACE_CHUNK


def header_comment(mesh: Mesh) -> str:
    """Return a line that states the frame and unit. 3D Slicer looks there for SPACE=."""
    facts = {"SPACE": mesh.space, "UNIT": mesh.unit}
    words = [f"{name}={_one_word(str(fact))}" for name, fact in facts.items() if fact]
    return " ".join(["mcubes-gpu", *words])


def name_of(mesh: Mesh) -> str:
    return printable(mesh.name or "surface")


def chunks(count: int) -> Iterable[slice]:
    """Split `count` rows into slices, so that no writer needs a second copy of the mesh."""
    return track([slice(at, at + FACE_CHUNK) for at in range(0, count, FACE_CHUNK)], "Writing")


def as_text(row_format: str, rows: Array) -> bytes:
    return (row_format * len(rows) % tuple(rows.ravel().tolist())).encode()


def number_format(vertices: Array) -> str:
    """Return a format with enough digits to round-trip a coordinate."""
    return "%.17g" if vertices.dtype == np.float64 else "%.9g"


def vertex_lines(layout: str, vertices: Array, matrix: Array | None = None) -> Iterator[bytes]:
    """Format vertices, after any 3x3 `matrix`. `layout` has a {0} for each coordinate."""
    row_format = layout.format(number_format(vertices))
    for chunk in chunks(len(vertices)):
        yield as_text(row_format, vertices[chunk] if matrix is None else vertices[chunk] @ matrix.T)


def _one_word(text: str) -> str:
    return re.sub(r"[^-\w.]", "_", text, flags=re.ASCII)[:24]
