"""Marching cubes on any OpenGL 4.3 device.

    source -> 3D texture -> sign bits -> triangle counts -> HistoPyramid -+-> picture
                                                                          +-> Mesh

The names in `__all__` are the public interface. Everything else may change.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mcubes_gpu.errors import Error
    from mcubes_gpu.extraction import extract
    from mcubes_gpu.geometry.mesh import Mesh
    from mcubes_gpu.geometry.particles import Particles
    from mcubes_gpu.geometry.volume import Volume
    from mcubes_gpu.labels import extract_labels
    from mcubes_gpu.surface.isosurface import Isosurface
    from mcubes_gpu.viewer import view

__version__ = "0.1.0"
__all__ = [
    "Error",
    "Isosurface",
    "Mesh",
    "Particles",
    "Volume",
    "extract",
    "extract_labels",
    "view",
]

# Each name is imported when first used, so that starting up costs next to nothing.
_HOMES = {
    "Error": "errors",
    "Isosurface": "surface.isosurface",
    "Mesh": "geometry.mesh",
    "Particles": "geometry.particles",
    "Volume": "geometry.volume",
    "extract": "extraction",
    "extract_labels": "labels",
    "view": "viewer",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in ("compat", "distributed", "parallel"):
            return importlib.import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
