"""A mesh that was made beforehand, by the pipeline or by the user."""

import functools
from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self

import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import extent_of, hides_color, scale_of
from mcubes_gpu.gl import Defines, Inputs
from mcubes_gpu.live.uploaded import UploadedMeshes
from mcubes_gpu.marching_cubes.triangles import Triangles
from mcubes_gpu.rendering.style import Style

from .solid import Solid, outline_of


class Listed(NamedTuple):
    key: int  # what hides it: its label, or else its number
    name: str
    level: float = 0  # lower for a surface that lies within another


class FinishedMesh(Solid):
    """One of the meshes of an upload. It is measured only if a picture needs that."""

    def __init__(self, uploaded: UploadedMeshes, number: int, listed: Listed) -> None:
        self._uploaded, self._number = uploaded, number
        self.key, self.name, self._level = listed
        mesh = self.mesh = uploaded.meshes[number]
        self.color, self.opacity, self.scale = mesh.color, mesh.opacity, scale_of(mesh)
        self.hides_color = hides_color(mesh)

    @functools.cached_property
    def order(self) -> tuple[float, float]:
        return self._level, float(np.linalg.norm(self.extent[1] - self.extent[0]))

    @property
    def batch(self) -> Hashable:
        return self._uploaded, self.opacity

    @functools.cached_property
    def extent(self) -> tuple[Floats, Floats]:
        return extent_of(self.mesh)

    def reach(self, centre: Floats) -> float:
        return float(np.linalg.norm(abs(np.subtract(self.extent, centre)).max(axis=0)))

    def outline(self, plane: Floats | None) -> Floats:
        return outline_of(self.mesh, plane)

    def triangles(self, batch: Sequence[Self]) -> Triangles:
        return self._uploaded.only(one._number for one in batch)

    def closed_inputs(self) -> Inputs | None:
        return {} if self._is_watertight else None

    def defines(self, style: Style) -> Defines:
        return {"PAINTED": 1} if self._uploaded.has_colors else {}

    @functools.cached_property
    def _is_watertight(self) -> bool:
        return self.mesh.is_watertight
