"""VASP's CHGCAR and LOCPOT, and its other files in that form: a structure, and then grids."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.formats.elements import atomic_numbers
from mcubes_gpu.formats.text import check_line_ends
from mcubes_gpu.geometry import Atoms, Volume, affine_of

from . import VASP_NAME
from .blocks import decompressed, encoding_of
from .fortran import all_numbers, as_block, leading_numbers, next_numbers
from .options import ReadOptions

_AS_STORED = re.compile("LOCPOT|ELFCAR", re.IGNORECASE)  # the rest are densities times a volume
_DENSITIES = {2: ("total", "magnetization"), 4: ("total", "mx", "my", "mz")}
_STRUCTURE_NAME = re.compile(r"POSCAR|CONTCAR|\.vasp$", re.IGNORECASE)
_ROUNDING = 1e-3  # an atom that is this near to a side of the cell goes to its low side
_ATOM_BYTES = 200  # no line of an atom's position is longer
_AFTER_A_GRID = re.compile(rb"augmentation", re.IGNORECASE)


def read(path: Path, options: ReadOptions) -> Volume:
    with decompressed(path, encoding_of(path)) as file:
        cell, structure = _structure(file)
        shape = tuple(int(count) for count in next_numbers(file, 3, "the grid's size")[:3])
        grids = re.split(rb"\n[ \t]*%d[ \t]+%d[ \t]+%d[ \t\r]*(?=\n)" % shape, file.read())
    atoms = len(structure.numbers)
    if grids[1:] and re.search(rb"\n *(Direct|Cartesian)", grids[0][-_ATOM_BYTES * (atoms + 1) :]):
        raise ValueError("it holds several steps of a run. Save one of them, as its CHGCAR has")
    is_density = not _AS_STORED.search(path.name)
    names = _DENSITIES.get(len(grids) if is_density else 0, [""] * len(grids))
    numbers = all_numbers(_AFTER_A_GRID.split(grids[options.channel_index(names, default=0)], 1)[0])
    if len(numbers) - (samples := np.prod(shape)) in (atoms, 3 * atoms):  # the atoms' moments
        numbers = numbers[:samples]
    data = as_block(numbers, shape)
    if is_density:
        data /= abs(np.linalg.det(cell))
    placed = structure.within(np.full(3, -np.inf), np.full(3, np.inf))  # a run may have failed
    return options.volume(data, affine_of(cell / np.c_[list(shape)]), atoms=placed, unit="angstrom")


def names_a_structure(path: Path) -> bool:
    return bool(VASP_NAME.search(path.name) or _STRUCTURE_NAME.search(path.name))


def read_atoms(path: Path) -> Atoms:
    with decompressed(path, encoding_of(path)) as file:
        return _structure(file)[1]


def _structure(file: IO[bytes]) -> tuple[Floats, Atoms]:
    """Return the cell's edges as rows, and the atoms, which are wrapped into it as the grid is."""
    comment = check_line_ends(file.readline())
    cell, factors = _cell(file)
    names, counts, is_direct = _species(file)
    rows = [next_numbers(file, 3, "an atom's position")[:3] for _ in range(sum(counts))]
    places = np.array(rows, np.float64).reshape(-1, 3)
    places[~np.isfinite(places)] = np.nan
    places = places if is_direct else places * factors @ np.linalg.inv(cell)
    # Before VASP 5 the elements had no line of their own, and by custom the comment names them.
    words = (names or comment.split())[: len(counts)]
    numbers = atomic_numbers([word.decode(errors="replace") for word in words])
    numbers = numbers if len(numbers) == len(counts) else [0] * len(counts)
    return cell, Atoms(np.repeat(numbers, counts), (places - np.floor(places + _ROUNDING)) @ cell)


def _cell(lines: Iterator[bytes]) -> tuple[Floats, Floats]:
    """Return the scaled edges and the scale, which is one factor or three, or minus the volume."""
    scale = next_numbers(lines, 1, "the scale")
    edges = np.array([next_numbers(lines, 3, "an edge of the cell")[:3] for _ in range(3)])
    factors = np.array(scale[:3] if len(scale) > 2 and scale[0] > 0 else scale[:1])
    if not np.isfinite(edges * factors).all() or not np.linalg.det(edges * factors):
        raise ValueError("its cell has no volume")
    if scale[0] < 0:
        factors = np.cbrt(-factors / abs(np.linalg.det(edges)))
    return edges * factors, factors


def _species(lines: Iterator[bytes]) -> tuple[list[bytes], list[int], bool]:
    """Return the elements' names and counts, and whether the positions are fractional."""
    filled = (line.strip() for line in lines if line.strip())
    line, names, counts = next(filled, b""), list[bytes](), list[int]()
    while line[:1].isalpha():
        names += line.split()
        line = next(filled, b"")
    while line[:1].isdigit():  # a long list of elements takes several lines
        counts += map(int, leading_numbers(line))
        line = next(filled, b"")
    if line[:1] in (b"S", b"s"):  # Selective dynamics
        line = next(filled, b"")
    if not counts or line[:1].upper() not in (b"D", b"C", b"K"):
        raise ValueError("it does not give the atoms' counts, and then Direct or Cartesian")
    return names, counts, line[:1].upper() == b"D"
