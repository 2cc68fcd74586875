"""Binary STL: loose triangles, each with its normal."""

import struct
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np

from mcubes_gpu.core import Array, InputError
from mcubes_gpu.geometry import Mesh, lengths

from .common import chunks, header_comment, warn_if_narrowed

_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_HEADER = struct.Struct("<80sI")
_MAX_TRIANGLES = 2**32 - 1


def write(file: BinaryIO, meshes: Iterable[Mesh]) -> None:
    file.seek(_HEADER.size)
    count = 0
    for mesh in meshes:
        if count == 0:
            warn_if_narrowed(mesh, "STL")
        if (count := count + len(mesh.faces)) > _MAX_TRIANGLES:
            raise InputError(f"An STL file holds up to {_MAX_TRIANGLES:,} triangles.")
        for chunk in chunks(len(mesh.faces)):
            file.write(triangles(mesh.vertices.take(mesh.faces[chunk], axis=0)))
    file.seek(0)
    file.write(_HEADER.pack(header_comment(mesh).ljust(80).encode(), count))


stream = write


def triangles(corners: Array) -> memoryview:
    records = np.zeros(len(corners), _TRIANGLE)
    records["corners"] = corners
    first = corners[:, 0].astype(np.float64)
    normals = np.cross(corners[:, 1] - first, corners[:, 2] - first)
    sizes = lengths(normals)
    records["normal"] = normals / np.where(sizes > 0, sizes, 1)[:, None]
    return records.data
