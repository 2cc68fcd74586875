"""A finished mesh's place among those that the indexed mode draws."""

import functools
from dataclasses import dataclass

import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.geometry import Mesh, extent_of


@dataclass(eq=False)
class Part:
    """Its measures are taken once, and only if a picture needs them."""

    mesh: Mesh
    first: int  # triangle

    @property
    def triangles(self) -> int:
        return len(self.mesh.faces)

    @functools.cached_property
    def extent(self) -> tuple[Floats, Floats]:
        return extent_of(self.mesh)

    @functools.cached_property
    def size(self) -> float:
        """The diagonal of its extent."""
        return float(np.linalg.norm(self.extent[1] - self.extent[0]))

    @functools.cached_property
    def is_closed(self) -> bool:
        return self.mesh.is_watertight
