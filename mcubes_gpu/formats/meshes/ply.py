"""Binary PLY, with vertex normals."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.formats.meshes.common import Model, pieces

_FACE = np.dtype([("count", "u1"), ("vertices", "<i4", 3)])


def write(file: BinaryIO, model: Model) -> None:
    (part,) = model.parts
    file.write(header(model, part.vertices.dtype, len(part.vertices), len(part.faces)))
    for piece in pieces(len(part.vertices)):
        file.write(vertex_records(part.vertices[piece], part.normals[piece]))
    for piece in pieces(len(part.faces)):
        file.write(face_records(part.faces[piece]))


def header(model: Model, dtype: np.dtype[Any], vertices: int, faces: int) -> bytes:
    coordinate = "double" if dtype == np.float64 else "float"
    lines = [
        "ply",
        "format binary_little_endian 1.0",
        f"comment {model.remark}",
        f"element vertex {vertices}",
        *(f"property {coordinate} {axis}" for axis in "xyz"),
        *(f"property float n{axis}" for axis in "xyz"),
        *([f"element face {faces}", "property list uchar int vertex_indices"] if faces else []),
        "end_header\n",
    ]
    return "\n".join(lines).encode()


def vertex_records(vertices: NDArray[Any], normals: NDArray[Any]) -> memoryview:
    coordinate = "<f8" if vertices.dtype == np.float64 else "<f4"
    records = np.empty(len(vertices), [("position", coordinate, 3), ("normal", "<f4", 3)])
    records["position"], records["normal"] = vertices, normals
    return records.data


def face_records(faces: NDArray[Any]) -> memoryview:
    records = np.empty(len(faces), _FACE)
    records["count"], records["vertices"] = 3, faces
    return records.data
