"""Wavefront OBJ, with vertex normals. Its objects have names, but no colours."""

import re
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from mcubes_gpu.geometry import Mesh
from mcubes_gpu.geometry.shading import with_creases_split

from .common import as_text, chunks, header_comment, name_of, vertex_lines

_SPECIAL = r"[\\#]"


def write(file: BinaryIO, meshes: Sequence[Mesh]) -> None:
    file.write(f"# {header_comment(meshes[0])}\n".encode())
    first = first_normal = 1
    for mesh in meshes:
        if mesh.name:  # in OBJ a backslash joins lines, and # starts a comment
            file.write(f"o {re.sub(_SPECIAL, '_', name_of(mesh))}\n".encode())
        file.writelines(vertex_lines("v {0} {0} {0}\n", mesh.vertices))
        shaded = with_creases_split(mesh)
        for chunk in chunks(len(shaded.normals)):
            file.write(as_text("vn %.6f %.6f %.6f\n", shaded.normals[chunk]))
        for chunk in chunks(len(mesh.faces)):
            pairs = np.dstack([mesh.faces[chunk], shaded.faces[chunk]]).astype(int)
            corners = np.add(pairs, (first, first_normal))
            file.write(as_text("f %d//%d %d//%d %d//%d\n", corners))
        first, first_normal = first + len(mesh.vertices), first_normal + len(shaded.normals)
