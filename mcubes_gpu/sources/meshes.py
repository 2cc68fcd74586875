"""Finished meshes, where a picture or the window expects a source."""

from collections.abc import Collection, Mapping, Sequence, ValuesView
from dataclasses import replace
from typing import Any

import numpy as np

from mcubes_gpu.core import InputError
from mcubes_gpu.formats.meshes import named_meshes, shared_frame
from mcubes_gpu.geometry import Grid, Mesh, affine_of, color_of, extent_of, nth_color, scale_of
from mcubes_gpu.geometry.colors import opacity_of
from mcubes_gpu.geometry.mesh import check_mesh
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings

Meshes = Mesh | Collection[Mesh] | Mapping[Any, Mesh]


class MeshSource(Source):
    """Its grid is only the box around them, and its own samples have no surface."""

    def __init__(self, given: Meshes) -> None:
        meshes = list(map(_checked, named_meshes(given, "shown")))
        if not meshes:
            raise InputError(f"This {type(given).__name__} is empty, so there is nothing to show.")
        solids = [mesh for mesh in meshes if len(mesh.faces)]
        ends = np.reshape(list(map(extent_of, solids)) if solids else np.eye(3), (-1, 3))
        low, sides = ends.min(axis=0), np.ptp(ends, axis=0)
        grid = Grid((2, 2, 2), affine_of(np.maximum(sides, 1e-6 * sides.max() or 1), low))
        name = f"{len(meshes)} meshes" if meshes[1:] else meshes[0].name or "mesh"
        super().__init__(name, grid)
        self.meshes = _told_apart(meshes) if meshes[1:] else meshes
        self.unit = next((mesh.unit for mesh in solids if mesh.unit), None)  # the others agree
        self.space = shared_frame([replace(m, unit=m.unit or self.unit) for m in solids], "picture")
        self.has_resolution = False

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        samples.upload(np.full(samples.shape, np.nan, np.float32))

    def why_empty(self, where: str, value_range: object) -> str:
        return "There are no faces to draw."


def holds_meshes(given: object) -> bool:
    """Whether it is meant for meshes: an empty collection may be what `split` gave."""
    members = given.values() if isinstance(given, dict) else given
    if isinstance(members, list | tuple | set | ValuesView):
        return not members or any(isinstance(member, Mesh) for member in members)
    return isinstance(given, Mesh)


def _checked(mesh: Mesh) -> Mesh:
    """With its arrays as the GPU takes them. A user may have made it, or changed them."""
    check_mesh(mesh := replace(mesh))
    vertices, faces, normals = mesh.vertices, mesh.faces, mesh.normals
    return replace(
        mesh,
        vertices=np.ascontiguousarray(vertices, np.result_type(vertices, np.float32)),
        faces=np.ascontiguousarray(faces, np.int32),
        normals=np.ascontiguousarray(normals, np.float32),
        color=None if mesh.color is None else color_of(mesh.color),
        opacity=opacity_of(mesh.opacity),
    )


def _told_apart(meshes: Sequence[Mesh]) -> list[Mesh]:
    """Those with no colour get one each, by falling area, and so whatever their order."""
    plain = [mesh for mesh in meshes if mesh.color is None and scale_of(mesh) is None]
    colors = {m: nth_color(n) for n, m in enumerate(sorted(plain, key=lambda m: -m.area))}
    return [replace(mesh, color=colors.get(mesh, mesh.color)) for mesh in meshes]
