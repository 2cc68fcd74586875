"""Gaussian cube files. A timepoint or a channel picks among several orbitals."""

import re
from pathlib import Path
from typing import IO

import numpy as np

from mcubes_gpu.formats.text import check_line_ends
from mcubes_gpu.geometry import Volume, affine_of

from .blocks import Block, decompressed, encoding_of, from_text
from .options import ReadOptions

_FUSED = re.compile(rb"(?<=\d)(?=-\d*\.)")  # a minus that fills its column
_BARE_EXPONENT = re.compile(rb"(?<=\d)(?=[-+]\d{3}\b)")  # Fortran drops the E before three digits


def read(path: Path, options: ReadOptions) -> Volume:
    with decompressed(path, encoding_of(path)) as file:
        check_line_ends(file.readline())  # the first two lines are comments
        file.readline()
        atoms, *origin = _numbers(file, 4, "the number of atoms and the origin")
        axes = np.array([_numbers(file, 4, "an axis")[:4] for _ in range(3)])
        for _ in range(abs(int(atoms))):
            _numbers(file, 4, "an atom")
        values = int(origin[3]) if len(origin) > 3 else 1
        if atoms < 0:  # a count of orbitals and their numbers, perhaps over several lines
            orbitals = _numbers(file, 1, "the orbitals")
            while len(orbitals) <= orbitals[0]:
                orbitals += _numbers(file, 1, "the orbitals")
            values = int(orbitals[0])
        text = file.read()

    x, y, z = (abs(int(count)) for count in axes[:, 0])
    values = max(values, 1)
    block = Block((values, z, y, x), np.dtype(np.float64), "text")
    try:
        data = from_text(text, block)
    except ValueError:  # repairing takes longer than reading, and few files need it
        data = from_text(_repaired(text), block)
    return options.volume(
        data[options.list_index(values, playable=False)].T,
        affine_of(axes[:, 1:], origin[:3]),
        unit="angstrom" if axes[0, 0] < 0 else "bohr",
    )


def _repaired(text: bytes) -> bytes:
    return _BARE_EXPONENT.sub(b"E", _FUSED.sub(b" ", text.upper().replace(b"D", b"E")))


def _numbers(file: IO[bytes], least: int, meaning: str) -> list[float]:
    line = next((line for line in file if line.strip()), None)
    if line is None:
        raise EOFError
    try:
        numbers = [float(word) for word in _repaired(line).split()]
    except ValueError:
        numbers = []
    if len(numbers) < least:
        found = line.strip()[:60].decode(errors="replace")
        raise ValueError(f"where it should give {meaning}, it has {found!r}")
    return numbers
