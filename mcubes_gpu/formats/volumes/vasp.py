"""VASP's CHGCAR and LOCPOT, and its other files in that form: a structure, and then grids."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mcubes_gpu.core import Floats
from mcubes_gpu.formats.text import check_line_ends
from mcubes_gpu.geometry import Volume, affine_of

from .blocks import decompressed, encoding_of
from .fortran import all_numbers, as_block, leading_numbers, next_numbers
from .options import ReadOptions

_AS_STORED = re.compile("LOCPOT|ELFCAR", re.IGNORECASE)  # the rest are densities times a volume
_DENSITIES = {2: ("total", "magnetization"), 4: ("total", "mx", "my", "mz")}
_ATOM_BYTES = 200  # no line of an atom's position is longer
_AFTER_A_GRID = re.compile(rb"augmentation", re.IGNORECASE)


def read(path: Path, options: ReadOptions) -> Volume:
    with decompressed(path, encoding_of(path)) as file:
        check_line_ends(file.readline())  # a comment
        cell, atoms = _cell(file), _skip_atoms(file)
        shape = tuple(int(count) for count in next_numbers(file, 3, "the grid's size")[:3])
        grids = re.split(rb"\n[ \t]*%d[ \t]+%d[ \t]+%d[ \t\r]*(?=\n)" % shape, file.read())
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
    return options.volume(data, affine_of(cell / np.c_[list(shape)]), unit="angstrom")


def _cell(lines: Iterator[bytes]) -> Floats:
    """Return the cell's edges as rows. The scale is one factor or three, or minus the volume."""
    scale = next_numbers(lines, 1, "the scale")
    edges = np.array([next_numbers(lines, 3, "an edge of the cell")[:3] for _ in range(3)])
    if not np.isfinite(edges).all() or not (volume := abs(np.linalg.det(edges))):
        raise ValueError("its cell has no volume")
    if scale[0] < 0:
        return np.asarray(edges * np.cbrt(-scale[0] / volume))
    return np.asarray(edges * (scale[:3] if len(scale) > 2 else scale[0]))


def _skip_atoms(lines: Iterator[bytes]) -> int:
    """Read past the atoms, and return their number. Before VASP 5 the elements had no names."""
    filled = (line.strip() for line in lines if line.strip())
    line, counts = next(filled, b""), list[float]()
    while line[:1].isalpha():
        line = next(filled, b"")
    while line[:1].isdigit():  # a long list of elements takes several lines
        counts += leading_numbers(line)
        line = next(filled, b"")
    if line[:1] in (b"S", b"s"):  # Selective dynamics
        line = next(filled, b"")
    if not counts or line[:1].upper() not in (b"D", b"C", b"K"):
        raise ValueError("it does not give the atoms' counts, and then Direct or Cartesian")
    for _ in range(atoms := int(sum(counts))):
        next_numbers(lines, 3, "an atom's position")
    return atoms
