"""Drop-in replacements for other libraries' marching cubes.

`marching_cubes` is scikit-image's. The modules `pymcubes` and `torchmcubes` have those libraries'.
"""

from .skimage import marching_cubes

__all__ = ["marching_cubes"]
