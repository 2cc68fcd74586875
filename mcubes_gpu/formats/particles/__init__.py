"""Reading particle files, in batches of rows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mcubes_gpu.core import Array, InputError, printable

from . import ply, text
from .table import ParticleRows

_TABLES = (".ply", ".xyz", ".csv", ".tsv", ".txt")


def holds_particles(path: Path) -> bool:
    if path.suffix.lower() != ".npy":
        return path.suffix.lower() in _TABLES and path.is_file()
    try:
        return np.load(path, mmap_mode="r").shape[1:] in ((3,), (4,))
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
        array: Array = np.load(path, mmap_mode="r")
        return array
    return _batches(path, sized)


def _batches(path: Path, sized: bool) -> Iterator[ParticleRows]:
    try:
        yield from (ply if path.suffix.lower() == ".ply" else text).read(path, sized)
    except (OSError, ValueError) as error:
        cause = printable(getattr(error, "strerror", None) or str(error))
        raise InputError(f"Cannot read {path} as particles: {cause}.") from error
