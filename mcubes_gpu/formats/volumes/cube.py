"""Gaussian cube files. A timepoint or a channel picks among several orbitals."""

import math
from pathlib import Path

from mcubes_gpu.core import Floats, warn
from mcubes_gpu.formats.text import check_line_ends
from mcubes_gpu.geometry import Volume, affine_of

from .blocks import decompressed, encoding_of
from .choices import Choice
from .fortran import all_numbers, as_block, next_numbers
from .options import ReadOptions


def read(path: Path, options: ReadOptions) -> Volume:
    with decompressed(path, encoding_of(path)) as file:
        check_line_ends(file.readline())  # the first two lines are comments
        file.readline()
        atoms, *origin = next_numbers(file, 4, "the number of atoms and the origin")
        axes = [next_numbers(file, 4, "an axis")[:4] for _ in range(3)]
        for _ in range(abs(int(atoms))):
            next_numbers(file, 4, "an atom")
        numbers = all_numbers(file.read())

    shape = [abs(int(axis[0])) for axis in axes]
    orbitals = _orbitals(numbers, math.prod(shape), are_announced=atoms < 0)
    values = len(orbitals) or max(int(origin[3]) if len(origin) > 3 else 1, 1)
    data = as_block(numbers[len(orbitals) + 1 if orbitals else 0 :], (values, *shape[::-1]))
    return options.volume(
        data[_chosen(orbitals, values, options)].T,
        affine_of([axis[1:] for axis in axes], origin[:3]),
        unit="angstrom" if axes[0][0] < 0 else "bohr",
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
