"""Helpers that the mesh writers share."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from mcubes_gpu.core import Array, printable, track, warn
from mcubes_gpu.geometry import Mesh, lengths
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


def vertex_lines(layout: str, vertices: Array) -> Iterator[bytes]:
    """Format vertices with enough digits to round-trip. `layout` has a {0} per coordinate."""
    row_format = layout.format("%.17g" if vertices.dtype == np.float64 else "%.9g")
    return (as_text(row_format, vertices[chunk]) for chunk in chunks(len(vertices)))


def warn_if_narrowed(mesh: Mesh, format_name: str) -> None:
    """Warn if rounding to float32 may move a vertex by a thousandth of a usual edge."""
    if mesh.vertices.dtype != np.float64 or not len(mesh.faces):
        return
    corners = mesh.vertices[mesh.faces[:: len(mesh.faces) // FACE_CHUNK + 1]]
    edge = np.median(lengths(corners[:, 1] - corners[:, 0]))
    if 2.0**-24 * abs(corners).max() > 1e-3 * edge:
        warn(
            f"{format_name} holds float32, which is too coarse this far from the origin: vertices "
            f"may merge. PLY, OBJ and 3MF keep them exact."
        )


def _one_word(text: str) -> str:
    return re.sub(r"[^-\w.]", "_", text, flags=re.ASCII)[:24]
