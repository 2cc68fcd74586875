"""Helpers that the mesh writers share."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from mcubes_gpu.core import Array, Floats, printable, track
from mcubes_gpu.geometry import Mesh, extent_of
from mcubes_gpu.geometry.mesh import FACE_CHUNK

_FAR = 2  # meshes are far out if their centre is over this many times their size from the origin


def header_comment(mesh: Mesh) -> str:
    """Return a line that states the frame and unit. 3D Slicer looks there for SPACE=."""
    facts = {"SPACE": mesh.space, "UNIT": mesh.unit}
    words = [f"{name}={_one_word(str(fact))}" for name, fact in facts.items() if fact]
    return " ".join(["mcubes-gpu", *words])


def name_of(mesh: Mesh) -> str:
    return printable(mesh.name or "surface")


def local_origin(meshes: Sequence[Mesh]) -> Floats:
    """Return a point to measure vertices from, so that a reader in float32 keeps them apart."""
    if any(mesh.vertices.dtype == np.float64 for mesh in meshes):
        ends = np.concatenate(list(map(extent_of, meshes)))
        centre: Floats = (ends.min(axis=0) + ends.max(axis=0)) / 2
        if abs(centre).max() > _FAR * np.ptp(ends, axis=0).max():
            return centre
    return np.zeros(3)


def chunks(count: int) -> Iterable[slice]:
    """Split `count` rows into slices, so that no writer needs a second copy of the mesh."""
    return track([slice(at, at + FACE_CHUNK) for at in range(0, count, FACE_CHUNK)], "Writing")


def as_text(row_format: str, rows: Array) -> bytes:
    return (row_format * len(rows) % tuple(rows.ravel().tolist())).encode()


def number_format(vertices: Array) -> str:
    """Return a format with enough digits to round-trip a coordinate."""
    return "%.17g" if vertices.dtype == np.float64 else "%.9g"


def vertex_lines(
    layout: str, vertices: Array, moved: Callable[[Array], Array] = np.asarray
) -> Iterator[bytes]:
    """Format vertices, each chunk once it is `moved`. `layout` has a {0} for each coordinate."""
    row_format = layout.format(number_format(vertices))
    return (as_text(row_format, moved(vertices[chunk])) for chunk in chunks(len(vertices)))


def _one_word(text: str) -> str:
    return re.sub(r"[^-\w.]", "_", text, flags=re.ASCII)[:24]
