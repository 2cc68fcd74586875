"""Binary PLY, with vertex normals, and any colours and values."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.geometry import Mesh, is_painted, scale_of
from mcubes_gpu.geometry.shading import vertex_colors

from .common import chunks, header_comment

Properties = list[tuple[str, str, Array]]  # vertex property names, dtype and values

_FACE = np.dtype([("count", "u1"), ("vertices", "<i4", 3)])
_TYPES = {"<f4": "float", "<f8": "double", "u1": "uchar"}
_STREAM_HEADER_BYTES = 384


def write(file: BinaryIO, meshes: Sequence[Mesh]) -> None:
    (mesh,) = meshes
    properties = _properties(mesh)
    file.write(_header(mesh, properties, len(mesh.vertices), len(mesh.faces)))
    _write_records(mesh, properties, file, file)


def stream(file: BinaryIO, meshes: Iterable[Mesh]) -> None:
    """Write parts as one mesh. Their faces must already index the whole mesh's vertices."""
    file.seek(_STREAM_HEADER_BYTES)
    vertices = faces = 0
    # Faces follow the last vertex, so they are spooled to a temporary file.
    with tempfile.TemporaryFile(dir=Path(file.name).parent) as spool:
        for mesh in meshes:
            vertices, faces = vertices + len(mesh.vertices), faces + len(mesh.faces)
            _write_records(mesh, properties := _properties(mesh), file, spool)
        spool.seek(0)
        shutil.copyfileobj(spool, file, 1 << 20)
    header = _header(mesh, properties, vertices, faces)
    padding = b" " * (_STREAM_HEADER_BYTES - len(header))  # appended to the comment line
    file.seek(0)
    file.write(header.replace(b"\nelement vertex", padding + b"\nelement vertex"))


def _write_records(
    mesh: Mesh, properties: Properties, vertex_file: BinaryIO, face_file: BinaryIO
) -> None:
    layout = np.dtype([(names, kind, rows.shape[1:]) for names, kind, rows in properties])
    for chunk in chunks(len(mesh.vertices)):
        records = np.empty(len(mesh.vertices[chunk]), layout)
        for names, _, rows in properties:
            records[names] = rows[chunk]
        vertex_file.write(records.data)
    for chunk in chunks(len(mesh.faces)):
        face_file.write(face_records(mesh.faces[chunk]))


def _header(mesh: Mesh, properties: Properties, vertices: int, faces: int) -> bytes:
    named = [(kind, name) for names, kind, _ in properties for name in names.split()]
    lines = [
        "ply",
        "format binary_little_endian 1.0",
        f"comment {header_comment(mesh)}",
        f"element vertex {vertices}",
        *(f"property {_TYPES[kind]} {name}" for kind, name in named),
        *([f"element face {faces}", "property list uchar int vertex_indices"] if faces else []),
        "end_header\n",
    ]
    return "\n".join(lines).encode()


def _properties(mesh: Mesh) -> Properties:
    coordinate = "<f8" if mesh.vertices.dtype == np.float64 else "<f4"
    properties: Properties = [("x y z", coordinate, mesh.vertices)]
    properties.append(("nx ny nz", "<f4", mesh.normals))
    if is_painted(mesh):
        properties.append(("red green blue alpha", "u1", vertex_colors(mesh)))
    if scale_of(mesh) is not None:
        properties.append(("value", "<f8", np.asarray(mesh.values)))
    return properties


def face_records(faces: Array) -> memoryview:
    records = np.empty(len(faces), _FACE)
    records["count"], records["vertices"] = 3, faces
    return records.data
