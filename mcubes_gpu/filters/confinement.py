"""Keeping a smoothed surface within the box at which an oblique crop cut it."""

from dataclasses import dataclass, replace

import numpy as np

from mcubes_gpu.filters import Filter
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.gl import OpenDevice


@dataclass(frozen=True)
class Confine(Filter):
    """Puts back on the box the few vertices beside the cut that smoothing took just beyond it."""

    low: tuple[float, ...]
    high: tuple[float, ...]
    title, bytes_per_face = "Cropping", 12

    def apply(self, mesh: Mesh, open_device: OpenDevice) -> Mesh:
        with np.errstate(over="ignore"):
            low, high = np.array([self.low, self.high], mesh.vertices.dtype)
        # Rounding to the vertices' type may have moved a side outward.
        inside = mesh.vertices.clip(np.nextafter(low, high), np.nextafter(high, low))
        return replace(mesh, vertices=inside)
