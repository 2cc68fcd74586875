"""The surface that the classic case table gives, as PyMCubes and torchmcubes both use it."""

import numpy as np

from mcubes_gpu.core import Array, Faces, clamp32, finite
from mcubes_gpu.geometry import Volume
from mcubes_gpu.marching_cubes.sites import without_margins
from mcubes_gpu.meshing.bare import vertices_and_faces
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.meshing.options import Options


def single_level(name: str, given: float) -> float:
    """Round a level to float32, as both libraries do. That decides which samples are ties."""
    return float(np.float32(clamp32(finite(name, given))))


def classic_surface(data: Array, level: float, ties_are_low: bool) -> tuple[Array, Faces]:
    """Return float64 indices into a 3D array, and faces that look towards its low values.

    That table keeps apart the low corners of an ambiguous face, as ours does the inside ones.
    """
    if min(data.shape) < 2:
        return np.empty((0, 3)), np.empty((0, 3), np.int32)
    levels = LevelOptions(-level, "above") if ties_are_low else LevelOptions(level, "below")
    volume = Volume(data, scale=-1 if ties_are_low else 1)
    vertices, faces = vertices_and_faces(volume, Options(levels=levels))
    return without_margins(volume.data, level, vertices), faces[:, ::-1]
