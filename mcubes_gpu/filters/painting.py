"""Giving a mesh's vertices their RGB colours: a user's own, or those of its source."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.filters import Filter
from mcubes_gpu.geometry import Mesh, maps_everything
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.base import Field
from mcubes_gpu.sources.calling import Function


@dataclass(frozen=True)
class Paint(Filter):
    """Takes a source's colours at the vertices. A surface that was given one colour keeps that."""

    source: Field
    settings: Settings  # its time and parameters, which all the levels share
    title, bytes_per_face = "Colouring", 40

    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh:
        if mesh.color is not None:
            return mesh
        if not len(mesh.vertices):
            return replace(mesh, colors=np.empty((0, 3), np.float32))
        return replace(
            mesh, colors=self.source.colors_at(open_device, self.settings, mesh.vertices)
        )


def with_colors(mesh: Mesh, given: Any) -> Mesh:
    """The colours replace those of a field, unless it has a threshold."""
    keeps_scale = given is None or not maps_everything(mesh.color_scale)
    colors = _evaluated(given, mesh.vertices) if callable(given) else given
    return replace(mesh, colors=colors, color_scale=mesh.color_scale if keeps_scale else None)


def _evaluated(given: Any, points: Array) -> Array:
    function = Function(given, each=(3,))
    colors = function.in_batches(points.T.astype(np.float64))
    return colors.astype(function.dtype)  # bytes run to 255, and floats to 1
