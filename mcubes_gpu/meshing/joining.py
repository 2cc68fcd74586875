"""Brick meshes into one mesh in memory."""

from collections.abc import Iterable

import numpy as np

from mcubes_gpu.core.errors import check_memory
from mcubes_gpu.core.mesh import Mesh
from mcubes_gpu.filters.smoothing import Border, on_border
from mcubes_gpu.marching_cubes.indexed import STREAMING_ADVICE, BrickMesh
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.meshing.welding import weld


def joined(plan: Plan, pieces: Iterable[BrickMesh]) -> tuple[Mesh, Border]:
    source, size, held = plan.source, 0, []
    for welded in weld(pieces, plan.box):
        held.append(welded)
        mesh = welded.piece.mesh
        size += mesh.vertices.nbytes + mesh.normals.nbytes + mesh.faces.nbytes
        if len(held) > 1:
            check_memory(size, "The whole mesh, even so far,", STREAMING_ADVICE)
    if len(held) == 1:
        return mesh, on_border(held[0].piece, source.grid.shape)

    count = held[-1].first + held[-1].count
    vertices, normals = np.empty((count, 3), mesh.vertices.dtype), np.empty((count, 3), np.float32)
    faces = np.empty((sum(len(welded.piece.mesh.faces) for welded in held), 3), np.int32)
    pinned, caps, end = [], [], len(faces)
    while held:  # each piece is freed as soon as it is copied
        welded = held.pop()
        mesh, place = welded.piece.mesh, slice(welded.first, welded.first + welded.count)
        welded.new(mesh.vertices, out=vertices[place])
        welded.new(mesh.normals, out=normals[place])
        welded.faces(out=faces[end - len(mesh.faces) : end])
        end -= len(mesh.faces)
        if plan.settings.smooth:
            border, numbers = on_border(welded.piece, source.grid.shape), welded.numbers()
            pinned.append(numbers[border.pinned])
            caps.append(numbers[border.caps])
    border = Border(*(np.concatenate([np.empty(0, np.intp), *some]) for some in (pinned, caps)))
    return Mesh(vertices, faces, normals, source.unit, source.space), border
