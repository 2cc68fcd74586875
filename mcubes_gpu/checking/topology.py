"""A check of the trilinear topology, whose shaders alone need double precision."""

import numpy as np

from mcubes_gpu.gl import Device
from mcubes_gpu.live.filtered import FilteredSurface
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.meshing.options import LiveOptions, Options
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.samples.settings import TRILINEAR
from mcubes_gpu.sources.options import SourceOptions

_SCALE = 2.0**-100  # products of the samples then underflow a float32
_NUDGE = 1 - 2.0**-20
_OPTIONS = Options(SourceOptions(closed=True), LevelOptions(0), LiveOptions(topology=TRILINEAR))


def topology_fault(device: Device) -> str | None:
    """Check that a saddle at the level joins two corners of a cell, and one just below does not."""
    for corner, strength, joint in (((0, 1, 1), 1, "face"), ((1, 1, 1), 3, "tunnel")):
        for nudge, expected in ((1, 1), (_NUDGE, 2)):
            data = np.full((2, 2, 2), -_SCALE, np.float32)
            data[0, 0, 0] = data[corner] = strength * nudge * _SCALE
            with FilteredSurface.open(device, Request.read(data, _OPTIONS)) as surface:
                mesh = surface.mesh()
            if not mesh.is_watertight or not (abs(mesh.vertices - 0.5) <= 0.5).all():
                return f"the mesh at a {joint} is not closed within its cell"
            if (found := len(mesh.split())) != expected:
                return f"{found} pieces at a {joint}, not {expected}"
    return None
