"""Rebuilding the edges and corners that marching cubes cuts off, from the field itself.

    settling     every vertex goes onto the true surface, and takes its tangent plane
    features     where neighbours' planes differ, they may meet in a crease or a corner
    corners      a corner takes a fan
    creases      an edge across a crease is split on it
    untangling   vertices slide within the surface until no face is folded over
    revision     and what still fails is taken back

`steps` runs them. The source evaluates its field, on the GPU if it is GLSL. NumPy does the
geometry, in cells, and after the first step only near the features.
"""

from dataclasses import dataclass

from mcubes_gpu.core import Mesh
from mcubes_gpu.filters import Filter, OpenDevice
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings


@dataclass(frozen=True)
class Sharpen(Filter):
    """For the mesh of this source under these settings, before any other filter."""

    source: Source
    settings: Settings
    title, bytes_per_face = "--sharp", 100

    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh:
        from mcubes_gpu.filters.sharpening.field import Field
        from mcubes_gpu.filters.sharpening.steps import sharpened

        if not len(mesh.faces):
            return mesh
        field = Field(self.source, self.settings, open_device)
        if self.source.calls_back:
            return sharpened(mesh, field)
        return open_device().call(lambda: sharpened(mesh, field))  # and not once for each probe


def with_sharpening(
    source: Source, settings: Settings, filters: tuple[Filter, ...]
) -> tuple[Filter, ...]:
    """All that is done to the whole mesh."""
    return (Sharpen(source, settings), *filters) if settings.sharp else filters
