"""What the benchmarks mesh."""

from importlib.util import find_spec

import numpy as np
from scipy import ndimage

import mcubes_gpu as mc
from tests.scans import VOLUMES

SCANS = {"bonsai.nrrd": 40.5, "aneurism.vti": 30.5, "engine.vti": 80.5, "spm152.nii.gz": 50.5}
SCENES = ("cayley", "gyroid")


def sampled(scene, side):
    """A built-in scene at time 0, as a float32 array."""
    axis = np.linspace(-1, 1, side, dtype=np.float32)
    x, y, z = np.meshgrid(axis, axis, axis, indexing="ij", sparse=True)
    if scene == "sphere":
        return np.sqrt(x * x + y * y + z * z) - np.float32(0.75)
    if scene == "cayley":
        return 16 * x * y * z + 4 * (x * x + y * y + z * z) - 1
    x, y, z = (4 * np.pi * part for part in (x, y, z))
    return np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)


def cases(sides):
    """A name, an array as its file stores it, and a function from repeat number to level.

    Levels are exact in float32, so that every mesher is asked the same.
    """
    for name, level in SCANS.items():
        readable = not name.endswith(".vti") or find_spec("vtkmodules")
        if readable and (VOLUMES / name).exists():
            array = mc.Volume.load(VOLUMES / name).data
            yield name.split(".")[0], array, lambda repeat, level=level: level + repeat
    for side in sides:
        for scene in SCENES:
            yield f"{scene} {side}³", sampled(scene, side), _near_zero


def large_cases():
    """Those at 512³ whose surface is sparse."""
    yield "cayley 512³", sampled("cayley", 512), _near_zero
    for name, array, level_at in cases([]):
        if name == "aneurism":
            yield "aneurism 512³", ndimage.zoom(array, 2, order=1), level_at


def balls(count, square, seed):
    """The distance to some balls, as a formula. `square` is how a square is written."""
    centres = np.random.default_rng(seed).uniform(-0.8, 0.8, (count, 3))
    sums = (
        "+".join(
            square.format(f"({axis}{at:+.3f})") for axis, at in zip("xyz", centre, strict=True)
        )
        for centre in centres
    )
    return f"sqrt(min({', '.join(sums)})) - 0.1"


def _near_zero(repeat):
    return (repeat + 1.3125) / 1024
