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

from collections.abc import Sequence
from dataclasses import dataclass

from mcubes_gpu.filters import Filter, OpenDevice
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings


@dataclass(frozen=True)
class Sharpen(Filter):
    """For the meshes of this source under each of these settings, before any other filter."""

    source: Source
    settings: tuple[Settings, ...]
    title, bytes_per_face = "--sharp", 100

    def apply_together(self, meshes: Sequence[Mesh], open_device: OpenDevice) -> list[Mesh]:
        self.check_memory(meshes)
        pairs = zip(self.settings, meshes, strict=True)
        return [Sharpen(self.source, (own,)).apply(mesh, open_device) for own, mesh in pairs]

    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh:
        from mcubes_gpu.filters.sharpening.field import FieldProbe
        from mcubes_gpu.filters.sharpening.steps import sharpened

        if not len(mesh.faces):
            return mesh
        field = FieldProbe(self.source, self.settings[0], open_device)
        if self.source.calls_back:
            return sharpened(mesh, field)
        return open_device().call(lambda: sharpened(mesh, field))  # and not once for each probe


def steps_for(
    source: Source, levels: Sequence[Settings], filters: tuple[Filter, ...]
) -> tuple[Filter, ...]:
    """All that is done to the whole meshes of a source's levels."""
    timed = tuple(step.at(levels[0].time) for step in filters) if source.animated else filters
    return (Sharpen(source, tuple(levels)), *timed) if levels[0].sharp else timed
