"""Gaussian cube files. A timepoint or a channel picks among several orbitals."""

import math
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from mcubes_gpu.core import Floats, warn
from mcubes_gpu.formats.text import check_line_ends
from mcubes_gpu.formats.units import METRES
from mcubes_gpu.geometry import Atoms, Volume, affine_of

from .blocks import decompressed, encoding_of
from .choices import Choice
from .fortran import all_numbers, as_block, next_numbers
from .options import ReadOptions

_LAST_ELEMENT = 118


class _Header(NamedTuple):
    shape: list[int]
    affine: Floats
    unit: str
    values: int  # for each sample
    announces_orbitals: bool
    atoms: Atoms


def read(path: Path, options: ReadOptions) -> Volume:
    with decompressed(path, encoding_of(path)) as file:
        header, numbers = _header(file), all_numbers(file.read())
    orbitals = _orbitals(numbers, math.prod(header.shape), header.announces_orbitals)
    values = len(orbitals) or header.values
    data = as_block(numbers[len(orbitals) + 1 if orbitals else 0 :], (values, *header.shape[::-1]))
    chosen = data[_chosen(orbitals, values, options)].T
    return options.volume(chosen, header.affine, atoms=header.atoms, unit=header.unit)


def read_atoms(path: Path) -> Atoms:
    with decompressed(path, encoding_of(path)) as file:
        return _header(file).atoms


def _header(file: IO[bytes]) -> _Header:
    check_line_ends(file.readline())  # the first two lines are comments
    file.readline()
    count, *origin = next_numbers(file, 4, "the number of atoms and the origin")
    axes = [next_numbers(file, 4, "an axis")[:4] for _ in range(3)]
    # An atom has its number, its charge, which a few programs leave out, and its position.
    lines = [next_numbers(file, 4, "an atom")[:5] for _ in range(abs(int(count)))]
    rows = np.reshape([[line[0], *line[-3:]] for line in lines], (-1, 4))
    is_element = (rows[:, 0] >= 1) & (rows[:, 0] <= _LAST_ELEMENT)  # and not a dummy atom
    rows = rows[is_element & np.isfinite(rows).all(axis=1)]
    unit = "angstrom" if axes[0][0] < 0 else "bohr"
    return _Header(
        [abs(int(axis[0])) for axis in axes],
        affine_of([axis[1:] for axis in axes], origin[:3]),
        unit,
        max(int(origin[3]) if len(origin) > 3 else 1, 1),
        count < 0,
        Atoms(rows[:, 0].round().astype(np.intp), rows[:, 1:], METRES["angstrom"] / METRES[unit]),
    )


def _orbitals(numbers: Floats, samples: int, are_announced: bool) -> list[int]:
    """Return the orbitals' numbers, which come after their count and before the values.

    A negative count of atoms announces them, but some programs give either without the other.
    """
    count = int(numbers[0]) if len(numbers) and 0 < numbers[0] < len(numbers) else 0
    listed = numbers[: count + 1]
    is_there = len(numbers) == 1 + count * (1 + samples) or (
        are_announced and len(numbers) != samples
    )
    return listed[1:].astype(int).tolist() if is_there and (listed % 1 == 0).all() else []


def _chosen(orbitals: list[int], values: int, options: ReadOptions) -> int:
    """Choose an orbital by its place from 0, or else by its own number."""
    if not orbitals or (options.channel is None and options.timepoint):
        return options.list_index(values, playable=False)
    given = str(options.channel)
    choices = [Choice(str(at), f"mo{n}", (f"mo{n}", str(n))) for at, n in enumerate(orbitals)]
    chosen = options.choose(["channel"], choices, "orbitals", default=0)
    if given.isdecimal() and int(given) in orbitals and orbitals[chosen] != int(given):
        warn(
            f"--channel {given} counts from 0, and gives orbital {orbitals[chosen]}. "
            f"For orbital {given}, give --channel mo{given}."
        )
    return chosen
