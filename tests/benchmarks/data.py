"""What the benchmarks mesh."""

from pathlib import Path

import numpy as np

VOLUMES = Path(__file__).parents[3] / "shared" / "volumes"


def sampled(scene, side):
    """A built-in scene at time 0, as a float32 array."""
    axis = np.linspace(-1, 1, side, dtype=np.float32)
    x, y, z = np.meshgrid(axis, axis, axis, indexing="ij", sparse=True)
    if scene == "cayley":
        return 16 * x * y * z + 4 * (x * x + y * y + z * z) - 1
    x, y, z = (4 * np.pi * part for part in (x, y, z))
    return np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)
