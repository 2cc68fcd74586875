"""Filters, which each take a whole mesh and give another. `options` puts them in their order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from mcubes_gpu.core import check_memory, reported_to, track
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import OpenDevice, shared_device


@dataclass(frozen=True)
class Filter:
    """A subclass overrides `apply`, or `apply_together` to treat several meshes as a whole."""

    title: ClassVar[str]  # its name in messages
    bytes_per_face: ClassVar[int]  # the working memory that it needs

    def at(self, time: float, timepoint: int) -> "Filter":
        """Return the filter for a surface that changes, at that time or timepoint."""
        return self

    def check(self, space: str | None, unit: str | None) -> None:
        """Refuse, before the long work, a source that the filter could not be applied to."""

    def __call__(self, mesh: Mesh) -> Mesh:
        return apply_filters([self], [mesh], shared_device)[0]

    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh:
        raise NotImplementedError

    def apply_together(self, meshes: Sequence[Mesh], open_device: OpenDevice) -> list[Mesh]:
        """Filter meshes that belong together, such as a volume's labels. By default, one by one."""
        if len(meshes) == 1:
            self.check_memory(meshes)
            return [self.apply(meshes[0], open_device)]
        results = []
        for mesh in track(meshes, self.title):
            with reported_to(None):  # one progress bar stands for them all
                results += self.apply_together([mesh], open_device)
        return results

    def check_memory(self, meshes: Sequence[Mesh]) -> None:
        faces = sum(len(mesh.faces) for mesh in meshes)
        check_memory(self.bytes_per_face * faces, f"{self.title}, which takes the whole mesh,")


def apply_filters(
    filters: Sequence[Filter], meshes: Sequence[Mesh], open_device: OpenDevice
) -> list[Mesh]:
    for step in filters:
        meshes = step.apply_together(meshes, open_device)
    for mesh in meshes:
        mesh.border = None  # it would not follow what a user does to the vertices
    return list(meshes)
