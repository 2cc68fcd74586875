"""Marching cubes on any OpenGL 4.1 device.

    source -> 3D texture -> sign words -> triangle counts -> HistoPyramid -+-> picture
                                                                           +-> filters -> Mesh

The names in `__all__` are the public interface. Everything else may change.
"""

import contextlib
import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mcubes_gpu.api import Isosurface, extract, extract_labels
    from mcubes_gpu.core import Error
    from mcubes_gpu.formats.meshes import save
    from mcubes_gpu.geometry import Mesh, Volume
    from mcubes_gpu.pictures import render
    from mcubes_gpu.sources.particles import Particles
    from mcubes_gpu.viewer import view

# The readers' libraries import this, which Python forbids once the main thread has ended.
with contextlib.suppress(RuntimeError):
    importlib.import_module("concurrent.futures.thread")

__version__ = "0.2.0"
__all__ = [
    "Error",
    "Isosurface",
    "Mesh",
    "Particles",
    "Volume",
    "extract",
    "extract_labels",
    "render",
    "save",
    "view",
]

# Each name is imported when first used, so that starting up costs next to nothing.
_HOMES = dict.fromkeys(__all__, "api") | dict.fromkeys(("Mesh", "Volume"), "geometry")
_HOMES |= {"Particles": "sources.particles", "save": "formats.meshes"}
_HOMES |= {"Error": "core", "render": "pictures", "view": "viewer"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in ("compat", "distributed", "parallel", "torch"):
            return importlib.import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
