"""Binary PLY, with vertex normals."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mcubes_gpu.core import Array, Mesh
from mcubes_gpu.formats.meshes.common import chunks, remark

_FACE = np.dtype([("count", "u1"), ("vertices", "<i4", 3)])
_STREAM_HEADER_BYTES = 384


def write(file: BinaryIO, meshes: Sequence[Mesh]) -> None:
    (mesh,) = meshes
    file.write(_header(mesh, len(mesh.vertices), len(mesh.faces)))
    _write_records(mesh, file, file)


def stream(file: BinaryIO, meshes: Iterable[Mesh]) -> None:
    """Each mesh's faces count the vertices of all the meshes so far."""
    file.seek(_STREAM_HEADER_BYTES)
    vertices = faces = 0
    # Faces follow the last vertex, so they wait in a file beside this one.
    with tempfile.TemporaryFile(dir=Path(file.name).parent) as waiting:
        for mesh in meshes:
            vertices, faces = vertices + len(mesh.vertices), faces + len(mesh.faces)
            _write_records(mesh, file, waiting)
        waiting.seek(0)
        shutil.copyfileobj(waiting, file, 1 << 20)
    header = _header(mesh, vertices, faces)
    padding = b" " * (_STREAM_HEADER_BYTES - len(header))
    file.seek(0)
    file.write(header.replace(b"\nelement vertex", padding + b"\nelement vertex"))  # in the comment


def _write_records(mesh: Mesh, vertex_file: BinaryIO, face_file: BinaryIO) -> None:
    for chunk in chunks(len(mesh.vertices)):
        vertex_file.write(vertex_records(mesh.vertices[chunk], mesh.normals[chunk]))
    for chunk in chunks(len(mesh.faces)):
        face_file.write(face_records(mesh.faces[chunk]))


def _header(mesh: Mesh, vertices: int, faces: int) -> bytes:
    coordinate = "double" if mesh.vertices.dtype == np.float64 else "float"
    lines = [
        "ply",
        "format binary_little_endian 1.0",
        f"comment {remark(mesh)}",
        f"element vertex {vertices}",
        *(f"property {coordinate} {axis}" for axis in "xyz"),
        *(f"property float n{axis}" for axis in "xyz"),
        *([f"element face {faces}", "property list uchar int vertex_indices"] if faces else []),
        "end_header\n",
    ]
    return "\n".join(lines).encode()


def vertex_records(vertices: Array, normals: Array) -> memoryview:
    coordinate = "<f8" if vertices.dtype == np.float64 else "<f4"
    records = np.empty(len(vertices), [("position", coordinate, 3), ("normal", "<f4", 3)])
    records["position"], records["normal"] = vertices, normals
    return records.data


def face_records(faces: Array) -> memoryview:
    records = np.empty(len(faces), _FACE)
    records["count"], records["vertices"] = 3, faces
    return records.data
