"""Writing PLY and STL a piece at a time. Their headers are filled in at the end."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from mcubes_gpu.core.errors import InputError
from mcubes_gpu.formats.meshes import ply, stl
from mcubes_gpu.formats.meshes.common import Model, Part, pieces, warn_if_narrowed

_MAX_TRIANGLES = 2**32 - 1
_PLY_HEADER_BYTES = 384


def stream_stl(file: BinaryIO, model: Model, parts: Iterable[Part]) -> None:
    """Each part's faces count its own vertices."""
    file.write(stl.header(model, 0))
    count = 0
    for number, part in enumerate(parts):
        if number == 0:
            warn_if_narrowed(part.vertices, "STL")
        if (count := count + len(part.faces)) > _MAX_TRIANGLES:
            raise InputError(f"An STL file holds up to {_MAX_TRIANGLES:,} triangles.")
        for cut in pieces(len(part.faces)):
            file.write(stl.triangles(part.vertices.take(part.faces[cut], axis=0)))
    file.seek(0)
    file.write(stl.header(model, count))


def stream_ply(file: BinaryIO, model: Model, parts: Iterable[Part]) -> None:
    """Each part's faces count the vertices of all the parts so far."""
    file.seek(_PLY_HEADER_BYTES)
    vertices = faces = 0
    dtype: np.dtype[Any] = np.dtype(np.float32)
    # Faces follow the last vertex, so they wait in a file beside this one.
    with tempfile.TemporaryFile(dir=Path(file.name).parent) as waiting:
        for part in parts:
            vertices, faces = vertices + len(part.vertices), faces + len(part.faces)
            dtype = part.vertices.dtype
            for cut in pieces(len(part.vertices)):
                file.write(ply.vertex_records(part.vertices[cut], part.normals[cut]))
            for cut in pieces(len(part.faces)):
                waiting.write(ply.face_records(part.faces[cut]))
        waiting.seek(0)
        shutil.copyfileobj(waiting, file, 1 << 20)
    header = ply.header(model, dtype, vertices, faces)
    padding = b" " * (_PLY_HEADER_BYTES - len(header))
    file.seek(0)
    file.write(header.replace(b"\nelement vertex", padding + b"\nelement vertex"))  # in the comment
