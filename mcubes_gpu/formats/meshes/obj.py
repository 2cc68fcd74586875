"""Wavefront OBJ, with vertex normals. Meshes' colours go in an MTL file beside it."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mcubes_gpu.core import printable, unused
from mcubes_gpu.geometry import DEFAULT_COLOR, Mesh, has_vertex_colors
from mcubes_gpu.geometry.shading import vertex_colors, with_creases_split

from .common import as_text, chunks, header_comment, name_of, number_format, vertex_lines

_SPECIAL = r"[\\#]"  # in OBJ a backslash joins lines, and # starts a comment
_NOT_IN_A_WORD = r"[^-\w.]"  # some readers end a file's or a material's name at a space


def write(file: BinaryIO, meshes: Sequence[Mesh], library: Path | None = None) -> None:
    file.write(f"# {header_comment(meshes[0])}\n".encode())
    if library is not None:
        file.write(f"mtllib {library.name}\n".encode())
    first = first_normal = 1
    for mesh, material in zip(meshes, _material_names(meshes), strict=True):
        if mesh.name:
            file.write(f"o {re.sub(_SPECIAL, '_', name_of(mesh))}\n".encode())
        file.writelines(_vertices(mesh))
        shaded = with_creases_split(mesh)
        for chunk in chunks(len(shaded.normals)):
            file.write(as_text("vn %.6f %.6f %.6f\n", shaded.normals[chunk]))
        if library is not None:
            file.write(f"usemtl {material}\n".encode())
        for chunk in chunks(len(mesh.faces)):
            pairs = np.dstack([mesh.faces[chunk], shaded.faces[chunk]]).astype(int)
            corners = np.add(pairs, (first, first_normal))
            file.write(as_text("f %d//%d %d//%d %d//%d\n", corners))
        first, first_normal = first + len(mesh.vertices), first_normal + len(shaded.normals)


def materials(path: Path, meshes: Sequence[Mesh]) -> tuple[Path, bytes] | None:
    """Return the name and the text of an OBJ file's MTL, or None if the meshes need none.

    Several OBJ files may share an MTL, so only one that was written for this file is replaced.
    """
    if not any(mesh.opacity < 1 or (mesh.color and not has_vertex_colors(mesh)) for mesh in meshes):
        return None
    heading = f"# mcubes-gpu: the materials of {printable(path.name)}\n".encode()
    stem = re.sub(_NOT_IN_A_WORD, "_", path.stem)
    library = unused(path.with_name(f"{stem}.mtl"), lambda one: _starts_with(one, heading))
    entries = map(_material, _material_names(meshes), meshes)
    return library, heading + "".join(entries).encode()


def _starts_with(path: Path, start: bytes) -> bool:
    return path.is_file() and os.access(path, os.R_OK) and path.read_bytes().startswith(start)


def _material(name: str, mesh: Mesh) -> str:
    """Describe a material. Its colour multiplies any vertex colours, so it is then white."""
    red, green, blue = (1, 1, 1) if has_vertex_colors(mesh) else mesh.color or DEFAULT_COLOR
    return f"\nnewmtl {name}\nKd {red:.6f} {green:.6f} {blue:.6f}\nd {mesh.opacity:.6f}\nillum 1\n"


def _material_names(meshes: Sequence[Mesh]) -> list[str]:
    names = [re.sub(_NOT_IN_A_WORD, "_", name_of(mesh)) for mesh in meshes]
    if len({*names}) == len(names):
        return names
    return [f"{name}.{number}" for number, name in enumerate(names, 1)]


def _vertices(mesh: Mesh) -> Iterator[bytes]:
    """Format the vertices. Their colours follow the coordinates, as most readers expect."""
    if not has_vertex_colors(mesh):
        yield from vertex_lines("v {0} {0} {0}\n", mesh.vertices)
        return
    layout = "v {0} {0} {0} %.4f %.4f %.4f\n".format(number_format(mesh.vertices))
    colors = vertex_colors(mesh)[:, :3]
    for chunk in chunks(len(colors)):
        yield as_text(layout, np.hstack([mesh.vertices[chunk], colors[chunk] / 255]))
