"""Rebuilding the edges and corners that marching cubes cuts off, from the field itself.

    projection   moves every vertex onto the true surface, and finds its tangent plane
    features     finds where neighbours' planes meet in a crease or a corner
    corners      builds a fan of faces around each corner
    creases      splits each edge that crosses a crease
    untangling   slides vertices within the surface until no face is folded over
    undoing      takes back the `edits` that still fold a face, or that make faces cross
    tangles      finds those crossings, and `chips` the specks that a rebuilt edge now covers

`steps` runs them in this order. The source evaluates its field, on the GPU if it is GLSL. NumPy
does the geometry, in units of cells, and after the first step only near the features.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from mcubes_gpu.filters import Filter
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.base import Field


@dataclass(frozen=True)
class Sharpen(Filter):
    """The first filter, for the meshes that a field gives under each of these settings."""

    source: Field
    settings: tuple[Settings, ...]
    title, bytes_per_face = "--sharp", 100

    def apply_together(self, meshes: Sequence[Mesh], open_device: OpenDevice) -> list[Mesh]:
        self.check_memory(meshes)
        pairs = zip(self.settings, meshes, strict=True)
        return [self._sharpened(mesh, own, open_device) for own, mesh in pairs]

    def _sharpened(self, mesh: Mesh, settings: Settings, open_device: OpenDevice) -> Mesh:
        from .field import FieldProbe
        from .steps import sharpened

        if not len(mesh.faces):
            return mesh
        field, device = FieldProbe(self.source, settings, open_device), open_device()
        if self.source.calls_back:
            return sharpened(mesh, field, device)
        return device.call(lambda: sharpened(mesh, field, device))  # one call for all the probes
