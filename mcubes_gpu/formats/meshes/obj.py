"""Wavefront OBJ, with vertex normals."""

from collections.abc import Sequence
from typing import BinaryIO

from mcubes_gpu.core import Mesh
from mcubes_gpu.formats.meshes.common import as_text, chunks, remark, vertex_lines


def write(file: BinaryIO, meshes: Sequence[Mesh]) -> None:
    (mesh,) = meshes
    file.write(f"# {remark(mesh)}\n".encode())
    file.writelines(vertex_lines("v {0} {0} {0}\n", mesh.vertices))
    for chunk in chunks(len(mesh.normals)):
        file.write(as_text("vn %.6f %.6f %.6f\n", mesh.normals[chunk]))
    for chunk in chunks(len(mesh.faces)):
        file.write(as_text("f %d//%d %d//%d %d//%d\n", (mesh.faces[chunk] + 1).repeat(2, axis=1)))
