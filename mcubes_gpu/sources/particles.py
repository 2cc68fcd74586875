"""Particles, processed in batches so that memory does not limit their number."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcubes_gpu.core import Array, Floats, InputError, as_array, finite, on_host, track
from mcubes_gpu.formats.particles import read_particles
from mcubes_gpu.formats.particles.columns import Columns
from mcubes_gpu.formats.particles.table import ParticleRows
from mcubes_gpu.storage.lazy import in_memory

BATCH = 1 << 18
_MAX_IN_MEMORY = 1 << 21  # streamed particles beyond this many go to temporary files


class Particles:
    """A source whose surface is that of a union of balls.

    Args:
        positions: an (N, 3) array, which may be a memory map; an iterable of such batches, which
            is consumed at once; or a particle file. A fourth column holds radii.
        radius: one number, or one per particle. The default is the fourth column, or else the
            spacing of as many particles spread evenly over their bounding box.
    """

    __slots__ = (
        "__weakref__", "_batches", "_count", "_folder", "_high", "_largest", "_layout", "_low",
        "_radius", "_smallest", "_widths",
    )  # fmt: skip

    def __init__(
        self,
        positions: ArrayLike | Iterable[ArrayLike] | str | os.PathLike[str],
        radius: ArrayLike | None = None,
    ) -> None:
        self._radius: Any = None if radius is None else _checked_radius(radius)
        self._layout: Columns | None = None
        if isinstance(positions, str | os.PathLike):
            found = read_particles(Path(os.path.expanduser(positions)), radius is None)
            positions = found if isinstance(found, np.ndarray) else map(self._record_layout, found)

        self._batches: list[Array | Path] = []
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._count, self._smallest, self._largest = 0, np.inf, 0.0
        self._low, self._high = np.full(3, np.inf), np.full(3, -np.inf)
        self._widths: set[int] = set()  # the batches' column counts
        if _is_one_array(positions):
            for batch in track(_split(positions), "Reading"):
                self._add(batch, batch)
        else:
            for batch in (batch for given in _iterate(positions) for batch in _split(given)):
                self._add(batch, self._store(batch))
        if isinstance(self._radius, np.ndarray) and len(self._radius) != self._count:
            raise InputError(
                f"There are {self._count:,} positions but {len(self._radius):,} radii."
            )
        if self._radius is None and self._widths == {3, 4}:
            raise InputError("Some batches of particles have radii, and some have none.")
        if self._radius is None and self._widths == {3}:
            self._radius = _default_radius(self._high - self._low, self._count)
            self._smallest = self._largest = self._radius

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<Particles: {self._count:,}>"

    def _record_layout(self, batch: ParticleRows) -> Array:
        self._layout = batch.columns
        return batch.rows

    def _add(self, batch: Array, kept: Array | Path) -> None:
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
        self._smallest, self._largest = min(self._smallest, low[3]), max(self._largest, high[3])
        self._count += len(batch)
        self._widths.add(batch.shape[1])
        self._batches.append(kept)

    def _store(self, batch: Array) -> Array | Path:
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
        """Return x, y, z and radius as a (4, n) array."""
        rows = np.zeros((4, len(batch)))
        rows[: batch.shape[1]] = in_memory(batch).T
        if isinstance(self._radius, np.ndarray):
            radii = in_memory(self._radius[first : first + len(batch)])
            rows[3, : len(radii)] = radii
        elif self._radius is not None:
            rows[3] = self._radius
        return rows


def box_around(particles: Particles) -> tuple[Floats, Floats]:
    if not len(particles):
        return -np.ones(3), np.ones(3)
    reach = particles._largest or 1.0
    return particles._low - reach, particles._high + reach


def radius_range(particles: Particles) -> tuple[float, float]:
    return float(particles._smallest), float(particles._largest)


def least_radius(particles: Particles, level: float) -> float:
    """Return the radius of the smallest ball that is left once `level` is added, or infinity."""
    if (least := particles._smallest + level) <= 0:
        grown = (rows[3] + level for rows in _all_rows(particles))
        least = min(radii.min(where=radii > 0, initial=np.inf) for radii in grown)
    return float(least)


def batches_of(particles: Particles, origin: Floats, unit: float) -> Iterator[Array]:
    """Yield (n, 4) positions and radii, from `origin` and in `unit`s so that float32 suffices."""
    first, sent, pending = 0, 0, []
    for rows in _all_rows(particles):
        rows[:3] -= origin[:, None]
        first += rows.shape[1]
        pending.append(np.empty((rows.shape[1], 4), np.float32))
        with np.errstate(over="ignore"):
            np.divide(rows, unit, out=pending[-1].T, casting="same_kind")
        if first == len(particles) or first - sent > BATCH // 2:  # merge small batches
            yield pending[0] if len(pending) == 1 else np.concatenate(pending)
            sent, pending = first, []


def _all_rows(particles: Particles) -> Iterator[Floats]:
    first = 0
    for kept in track(particles._batches, "Particles"):
        yield (rows := particles._rows(np.load(kept) if isinstance(kept, Path) else kept, first))
        first += rows.shape[1]


def _checked_radius(given: ArrayLike) -> float | Array:
    radius = _array("radius", given)
    if radius.ndim == 0:
        if (number := finite("radius", radius)) <= 0:
            raise InputError(f"radius must be positive, not {radius}.")
        return number
    if radius.ndim != 1 or radius.dtype.kind not in "iuf":
        raise InputError("radius must be a number, or a 1D array with one for each.")
    return radius


def _is_one_array(given: Any) -> bool:
    if isinstance(given, list | tuple):  # it may list points or batches
        return not given or (
            np.ndim(first := np.array(on_host(given[0]), object)) < 2 and first.size > 0
        )
    return hasattr(given, "__array__") or hasattr(given, "__dlpack__")


def _iterate(given: Any) -> Iterator[Any]:
    try:
        return iter(given)  # type: ignore[no-any-return]
    except TypeError:
        raise InputError(f"positions must be an array, batches or a file, not {given!r}.") from None


def _array(name: str, given: Any) -> Array:
    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        raise InputError(f"{name} has masked values. Leave those particles out.")
    return as_array(name, given)


def _split(given: Any) -> list[Array]:
    array = _array("positions", given)
    if array.size and (array.shape[1:] not in ((3,), (4,)) or array.dtype.kind not in "iuf"):
        raise InputError(
            f"positions must be (N, 3) numbers, or (N, 4) with radii, not {array.dtype} shaped "
            f"{array.shape}."
        )
    return [array[at : at + BATCH] for at in range(0, len(array) if array.size else 0, BATCH)]


def _default_radius(sides: Floats, count: int) -> float:
    """Estimate the spacing of `count` points spread evenly over a line, a plane or a box."""
    spacings = (np.cumprod(np.sort(sides)[::-1]) / count) ** (1 / np.arange(1, 4))
    return float(spacings.max()) or 1.0
