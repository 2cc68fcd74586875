"""Particles, in any number: they are only ever gone through a batch at a time."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcubes_gpu.core import Array, Floats, InputError, as_array, finite, track
from mcubes_gpu.formats.particles import read_particles
from mcubes_gpu.formats.particles.columns import Columns
from mcubes_gpu.formats.particles.table import ParticleRows
from mcubes_gpu.storage.lazy import in_memory

BATCH = 1 << 18
_MAX_IN_MEMORY = 1 << 21  # particles of a stream; the rest go to a temporary file


class Particles:
    """A source whose surface is that of a union of balls.

    Args:
        positions: an (N, 3) array, which may be a memory map; an iterable of such batches, which
            is gone through once, now; or a particle file. A fourth column holds radii.
        radius: one for all, or one each. By default the fourth column's, or else one that suits
            as many particles spread evenly over their box.
    """

    def __init__(
        self,
        positions: ArrayLike | Iterable[ArrayLike] | str | os.PathLike[str],
        radius: ArrayLike | None = None,
    ) -> None:
        self._radius: Any = None
        self._layout: Columns | None = None  # of their file
        radius = None if radius is None else _array("radius", radius)
        if radius is not None and np.ndim(radius) == 0:
            self._radius = finite("radius", radius)
            if self._radius <= 0:
                raise InputError(f"radius must be positive, not {radius}.")
        elif radius is not None:
            self._radius = np.asarray(radius)
            if self._radius.ndim != 1 or self._radius.dtype.kind not in "iuf":
                raise InputError("radius must be a number, or a 1D array with one for each.")
        if isinstance(positions, str | os.PathLike):
            found = read_particles(Path(os.path.expanduser(positions)), radius is None)
            positions = found if isinstance(found, np.ndarray) else map(self._noted, found)

        self._batches: list[Array | Path] = []
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._count, self._largest = 0, 0.0
        self._low, self._high = np.full(3, np.inf), np.full(3, -np.inf)
        self._columns: set[int] = set()
        if _is_one_array(positions):
            for batch in track(_cut(positions), "Reading"):
                self._take(batch, batch)
        else:
            for batch in (batch for given in _iterated(positions) for batch in _cut(given)):
                self._take(batch, self._saved(batch))
        if np.ndim(self._radius) and len(self._radius) != self._count:
            raise InputError(
                f"There are {self._count:,} positions but {len(self._radius):,} radii."
            )
        if self._radius is None and self._columns == {3, 4}:
            raise InputError("Some batches of particles have radii, and some have none.")
        if self._radius is None and self._columns == {3}:
            self._radius = self._largest = _suitable_radius(self._high - self._low, self._count)

    def __setattr__(self, name: str, value: object) -> None:
        if type(self) is Particles and name in ("positions", "radius"):
            raise AttributeError(f"The {name} of Particles cannot be set. Make new ones.")
        super().__setattr__(name, value)

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<Particles: {self._count:,}>"

    def _noted(self, batch: ParticleRows) -> Array:
        self._layout = batch.columns
        return batch.rows

    def _take(self, batch: Array, kept: Array | Path) -> None:
        rows = self._rows(batch, self._count)
        low, high = rows.min(axis=1), rows.max(axis=1)
        if not np.isfinite([low, high]).all() or low[3] < 0:
            at = int((~np.isfinite(rows).all(axis=0) | (rows[3] < 0)).argmax())
            sized = f" with radius {rows[3, at]}" if rows[3, at] else ""
            raise InputError(
                f"Positions and radii must be finite, and radii not negative, but particle "
                f"{self._count + at:,} is at {rows[:3, at].tolist()}{sized}."
            )
        self._low, self._high = np.minimum(self._low, low[:3]), np.maximum(self._high, high[:3])
        self._largest = max(self._largest, high[3])
        self._count += len(batch)
        self._columns.add(batch.shape[1])
        self._batches.append(kept)

    def _saved(self, batch: Array) -> Array | Path:
        if self._count + len(batch) <= _MAX_IN_MEMORY:
            return batch.copy()  # a generator may fill the same array again
        try:
            self._folder = self._folder or tempfile.TemporaryDirectory(prefix="mcubes-gpu-")
            path = Path(self._folder.name, f"{len(self._batches)}.npy")
            np.save(path, batch)
        except OSError as error:
            raise InputError(f"Cannot keep the particles in a temporary file: {error}.") from error
        return path

    def _rows(self, batch: Array, first: int) -> Floats:
        """x, y, z and radius, as four rows."""
        rows = np.zeros((4, len(batch)))
        rows[: batch.shape[1]] = in_memory(batch).T
        if np.ndim(self._radius):
            radii = in_memory(self._radius[first : first + len(batch)])
            rows[3, : len(radii)] = radii
        elif self._radius is not None:
            rows[3] = self._radius
        return rows


def layout_of(particles: Particles) -> Columns | None:
    return particles._layout


def box_around(particles: Particles) -> tuple[Floats, Floats]:
    """The corners of a box that holds every ball."""
    if not len(particles):
        return -np.ones(3), np.ones(3)
    reach = particles._largest or 1.0
    return particles._low - reach, particles._high + reach


def batches_of(particles: Particles, origin: Floats, unit: float) -> Iterator[NDArray[np.float32]]:
    """(n, 4) positions and radii, measured from `origin` in `unit`s so that float32 will do."""
    first, sent, waiting = 0, 0, []
    for kept in track(particles._batches, "Particles"):
        rows = particles._rows(np.load(kept) if isinstance(kept, Path) else kept, first)
        rows[:3] -= origin[:, None]
        first += rows.shape[1]
        waiting.append(np.empty((rows.shape[1], 4), np.float32))
        with np.errstate(over="ignore"):
            np.divide(rows, unit, out=waiting[-1].T, casting="same_kind")
        if first == len(particles) or first - sent > BATCH // 2:  # small ones go together
            yield waiting[0] if len(waiting) == 1 else np.concatenate(waiting)
            sent, waiting = first, []


def _is_one_array(given: Any) -> bool:
    if isinstance(given, list | tuple):  # of points, or of batches?
        return not given or (np.ndim(first := np.array(given[0], object)) < 2 and first.size > 0)
    return hasattr(given, "__array__")


def _iterated(given: Any) -> Iterator[Any]:
    try:
        return iter(given)  # type: ignore[no-any-return]
    except TypeError:
        raise InputError(f"positions must be an array, batches or a file, not {given!r}.") from None


def _array(name: str, given: Any) -> Array:
    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        raise InputError(f"{name} has masked values. Leave those particles out.")
    return as_array(name, given)


def _cut(given: Any) -> list[Array]:
    array = _array("positions", given)
    if array.size and (array.shape[1:] not in ((3,), (4,)) or array.dtype.kind not in "iuf"):
        raise InputError(
            f"positions must be (N, 3) numbers, or (N, 4) with radii, not {array.dtype} shaped "
            f"{array.shape}."
        )
    return [array[at : at + BATCH] for at in range(0, len(array) if array.size else 0, BATCH)]


def _suitable_radius(sides: Floats, count: int) -> float:
    """About the spacing of as many points laid evenly over their line, plane or box."""
    spacings = (np.cumprod(np.sort(sides)[::-1]) / count) ** (1 / np.arange(1, 4))
    return float(spacings.max()) or 1.0
