"""Reading particle files, in batches of rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, InputError, printable
from mcubes_gpu.storage import store

from . import ply, text
from .table import ParticleRows

_TABLES = (".ply", ".xyz", ".csv", ".tsv", ".txt")
_FEW_VALUES = 8  # as in a mask or a label map
_ALIKE = 0.7  # the correlation of two slices


def holds_particles(path: Path) -> bool:
    if path.suffix.lower() != ".npy":
        return path.suffix.lower() in _TABLES and path.is_file()
    try:
        return _mapped(path).shape[1:] in ((3,), (4,))
    except Exception:  # the volume reader will say what is wrong
        return False


def read_particles(path: Path, sized: bool) -> Array | Iterator[ParticleRows]:
    """Return an array or batches of rows. A table's radii are read only if `sized`."""
    if not path.exists():
        raise InputError(f"The file {path} does not exist.")
    if not holds_particles(path):
        kinds = ", ".join(_TABLES)
        raise InputError(f"{path} is not a particle file: {kinds}, or an .npy of shape (N, 3).")
    if path.suffix.lower() == ".npy":
        return _mapped(path)
    return _batches(path, sized)


def is_trajectory(data: Any) -> bool:
    """Say whether a 3D array holds frames of particles, rather than three or four slices.

    A volume's slices resemble each other, or hold only a few values. Coordinates do neither.
    """
    frames, count, width = data.shape
    if width not in (3, 4) or count <= 4 or data.dtype.itemsize == 1:
        return False
    some = store.read(data, (range(min(frames, 256)), range(min(count, 4096)), range(3)))
    some = np.nan_to_num(some.astype(np.float32), posinf=0, neginf=0).astype(np.float64)
    if len(np.unique(some)) <= _FEW_VALUES:
        return False
    x, y, z = (some - some.mean(axis=1, keepdims=True)).reshape(-1, 3).T
    return not all(a @ y >= _ALIKE * np.linalg.norm(a) * np.linalg.norm(y) > 0 for a in (x, z))


def _mapped(path: Path) -> Array:
    array: Array = np.load(path, mmap_mode="r")
    return array[0] if array.ndim == 3 and len(array) == 1 else array  # a single frame


def _batches(path: Path, sized: bool) -> Iterator[ParticleRows]:
    try:
        yield from (ply if path.suffix.lower() == ".ply" else text).read(path, sized)
    except (OSError, ValueError) as error:
        cause = printable(getattr(error, "strerror", None) or str(error))
        raise InputError(f"Cannot read {path} as particles: {cause}.") from error
