"""Filters: from a whole mesh to another.

A filter is a frozen dataclass whose fields are named after its flags. Its row in the table of flags
gives its place in the order, and brings it to every command and to the viewer's copied one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from mcubes_gpu.core import check_memory, reported_to, track
from mcubes_gpu.geometry import Mesh

if TYPE_CHECKING:
    from mcubes_gpu.gl import Device

OpenDevice = Callable[[], "Device"]  # a filter that needs no GPU must not open one


@dataclass(frozen=True)
class Filter(ABC):
    title: ClassVar[str]  # for messages
    bytes_per_face: ClassVar[int]  # of working memory

    @property
    def is_on(self) -> bool:
        """One that is not is left out."""
        return any(vars(self).values())

    def at(self, time: float) -> "Filter":
        """For the surface at that time."""
        return self

    def check(self, space: str | None, unit: str | None) -> None:  # noqa: B027
        """Refuse, before the long work, a source that it could not be applied to."""

    def __call__(self, mesh: Mesh) -> Mesh:
        """For a method of `Mesh`."""
        return apply_filters([self], [mesh], _shared_device)[0]

    @abstractmethod
    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh: ...

    def apply_together(self, meshes: Sequence[Mesh], open_device: OpenDevice) -> list[Mesh]:
        """For meshes that belong together, as a segmentation's do. By default, one by one."""
        if len(meshes) == 1:
            self.check_memory(meshes)
            return [self.apply(meshes[0], open_device)]
        results = []
        for mesh in track(meshes, self.title):
            with reported_to(None):  # one bar, for them all
                results += self.apply_together([mesh], open_device)
        return results

    def check_memory(self, meshes: Sequence[Mesh]) -> None:
        faces = sum(len(mesh.faces) for mesh in meshes)
        check_memory(self.bytes_per_face * faces, f"{self.title}, which takes the whole mesh,")


def apply_filters(
    filters: Sequence[Filter], meshes: Sequence[Mesh], open_device: OpenDevice
) -> list[Mesh]:
    """In order. Every finished mesh ends here."""
    for step in filters:
        meshes = step.apply_together(meshes, open_device)
    for mesh in meshes:
        mesh.border = None  # it would not follow what a user does to the vertices
    return list(meshes)


def _shared_device() -> "Device":
    from mcubes_gpu.gl import shared_device

    return shared_device()
