"""Binary STL: loose triangles, each with its normal."""

import struct
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.formats.meshes.common import Model, pieces, warn_if_narrowed

_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def write(file: BinaryIO, model: Model) -> None:
    (part,) = model.parts
    warn_if_narrowed(part.vertices, "STL")
    file.write(header(model, len(part.faces)))
    for piece in pieces(len(part.faces)):
        file.write(triangles(part.vertices.take(part.faces[piece], axis=0)))


def header(model: Model, count: int) -> bytes:
    return struct.pack("<80sI", model.remark.ljust(80).encode(), count)


def triangles(corners: NDArray[Any]) -> memoryview:
    records = np.zeros(len(corners), _TRIANGLE)
    records["corners"] = corners
    first = corners[:, 0].astype(np.float64)
    normals = np.cross(corners[:, 1] - first, corners[:, 2] - first)
    lengths = np.sqrt(np.einsum("ij,ij->i", normals, normals))
    records["normal"] = normals / np.where(lengths > 0, lengths, 1)[:, None]
    return records.data
