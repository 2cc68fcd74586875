"""Meshes that a user gives to a picture or to the viewer."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mcubes_gpu.core import InputError, warn
from mcubes_gpu.formats.meshes import labels_of, named_meshes, shared_frame
from mcubes_gpu.geometry import Grid, Mesh, affine_of, extent_of, scale_of
from mcubes_gpu.geometry.colors import opacity_of
from mcubes_gpu.geometry.mesh import check_mesh
from mcubes_gpu.geometry.shading import told_apart
from mcubes_gpu.rendering.legends import MAX_COLOR_BARS

Meshes = Mesh | Collection[Mesh] | Mapping[Any, Mesh]


class MeshSet:
    """Checked meshes in one unit and frame. Their `grid` is the box around them."""

    def __init__(self, given: Meshes) -> None:
        meshes = list(map(_checked, named_meshes(given, "shown")))
        if not meshes:
            raise InputError(f"This {type(given).__name__} is empty, so there is nothing to show.")
        self.labels = labels_of(given, len(meshes))
        solids = [mesh for mesh in meshes if len(mesh.faces)]
        ends = np.reshape(list(map(extent_of, solids)) or np.eye(3), (-1, 3))
        low, sides = ends.min(axis=0), np.ptp(ends, axis=0)
        self.grid = Grid((2, 2, 2), affine_of(np.maximum(sides, 1e-6 * sides.max() or 1), low))
        self.name = f"{len(meshes)} meshes" if meshes[1:] else meshes[0].name or "mesh"
        self.meshes = told_apart(meshes) if meshes[1:] else meshes
        self.unit = next((mesh.unit for mesh in solids if mesh.unit), None)
        self.space, self.up = shared_frame(
            [replace(m, unit=m.unit or self.unit) for m in solids], "picture"
        )
        if len(scales := set(map(scale_of, meshes)) - {None}) > MAX_COLOR_BARS:
            warn(
                f"The meshes have {len(scales)} colour scales, so there is no colour bar. "
                f"Give colored_by the same limits for each."
            )


def _checked(mesh: Mesh) -> Mesh:
    """Return a copy that the GPU can take. A user may have changed any field."""
    check_mesh(copied := replace(mesh, opacity=opacity_of(mesh.opacity)))
    return copied
