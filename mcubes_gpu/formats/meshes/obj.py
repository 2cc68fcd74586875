"""Wavefront OBJ, with vertex normals."""

from typing import BinaryIO

from mcubes_gpu.formats.meshes.common import Model, as_text, pieces, vertex_lines


def write(file: BinaryIO, model: Model) -> None:
    (part,) = model.parts
    file.write(f"# {model.remark}\n".encode())
    file.writelines(vertex_lines("v {0} {0} {0}\n", part.vertices))
    for piece in pieces(len(part.normals)):
        file.write(as_text("vn %.6f %.6f %.6f\n", part.normals[piece]))
    for piece in pieces(len(part.faces)):
        file.write(as_text("f %d//%d %d//%d %d//%d\n", (part.faces[piece] + 1).repeat(2, axis=1)))
