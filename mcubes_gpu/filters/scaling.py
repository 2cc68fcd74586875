"""Scaling meshes about the origin, by a factor or to a size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcubes_gpu.core import InputError
from mcubes_gpu.filters import Filter
from mcubes_gpu.formats.units import Length, length_of
from mcubes_gpu.geometry import Mesh, extent_of
from mcubes_gpu.geometry.grid import MAX_COORDINATE
from mcubes_gpu.gl import OpenDevice

_LEAST_SIZE = 1e-30  # float32 has room for the detail of a mesh of this size


@dataclass(frozen=True)
class Scale(Filter):
    size: float | str | Length  # a factor, or the longest side of all the meshes together
    title, bytes_per_face = "--scale", 20

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", length_of("scale", self.size))
        if float(self.size) <= 0:
            raise InputError(f"A scale is a positive factor or length, not {self.size}.")

    def factor_for(self, meshes: Sequence[Mesh]) -> float:
        if not (ends := [end for mesh in meshes if len(mesh.faces) for end in extent_of(mesh)]):
            return 1.0
        longest = float(np.ptp(ends, axis=0).max())
        factor = float(self.size) / ((longest or 1) if isinstance(self.size, Length) else 1)
        if not _LEAST_SIZE < factor * longest <= factor * 2 * np.abs(ends).max() < MAX_COORDINATE:
            raise InputError(f"A scale of {self.size} gives a size that a mesh file cannot hold.")
        return factor

    def apply_together(self, meshes: Sequence[Mesh], open_device: OpenDevice) -> list[Mesh]:
        factor, unit = self.factor_for(meshes), getattr(self.size, "unit", None)
        return [replace(scaled_by(mesh, factor), unit=unit or mesh.unit) for mesh in meshes]


def scaled_by(mesh: Mesh, factor: float) -> Mesh:
    if factor == 1:
        return mesh
    return replace(mesh, vertices=(mesh.vertices * np.float64(factor)).astype(mesh.vertices.dtype))
