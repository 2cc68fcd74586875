"""Filters: from a whole mesh to another.

A filter is a frozen dataclass whose fields are named after its flags. Its row in the table of flags
gives its place in the order, and brings it to every command and to the viewer's copied one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from mcubes_gpu.core import Mesh

if TYPE_CHECKING:
    from mcubes_gpu.gl import Device

OpenDevice = Callable[[], "Device"]  # a filter that needs no GPU must not open one


@dataclass(frozen=True)
class Filter(ABC):
    """One whose fields are all 0, False or None is left out."""

    title: ClassVar[str]  # for messages
    bytes_per_face: ClassVar[int]  # of working memory

    @abstractmethod
    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh: ...
