"""Marching cubes on any OpenGL 4.3 device.

    source -> 3D texture -> sign bits -> triangle counts -> HistoPyramid -+-> picture
                                                                          +-> Mesh

The names in `__all__` are the public interface. Everything else may change.
"""

from mcubes_gpu.errors import Error
from mcubes_gpu.extraction import extract
from mcubes_gpu.geometry.mesh import Mesh
from mcubes_gpu.geometry.volume import Volume
from mcubes_gpu.surface.isosurface import Isosurface
from mcubes_gpu.viewer import view

__version__ = "0.1.0"
__all__ = ["Error", "Isosurface", "Mesh", "Volume", "extract", "view"]
