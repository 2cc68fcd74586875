"""Binary STL: loose triangles, each with its normal."""

import struct
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np

from mcubes_gpu.core import Array, InputError, warn
from mcubes_gpu.geometry import Mesh, lengths
from mcubes_gpu.geometry.mesh import FACE_CHUNK

from .common import chunks, header_comment

_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_HEADER = struct.Struct("<80sI")
_MAX_TRIANGLES = 2**32 - 1


def write(file: BinaryIO, meshes: Iterable[Mesh]) -> None:
    file.seek(_HEADER.size)
    count = 0
    for mesh in meshes:
        if count == 0:
            _warn_if_narrowed(mesh)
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


def _warn_if_narrowed(mesh: Mesh) -> None:
    """Warn if rounding to float32 may move a vertex by a thousandth of a usual edge."""
    if mesh.vertices.dtype != np.float64 or not len(mesh.faces):
        return
    corners = mesh.vertices[mesh.faces[:: len(mesh.faces) // FACE_CHUNK + 1]]
    edge = np.median(lengths(corners[:, 1] - corners[:, 0]))
    if 2.0**-24 * abs(corners).max() > 1e-3 * edge:
        warn(
            "STL holds float32, which is too coarse this far from the origin: vertices may "
            "merge. The other formats keep them apart."
        )
