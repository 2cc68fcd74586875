"""Numbers as chemistry programs print them, most of which are written in Fortran."""

import re
from collections.abc import Iterator

import numpy as np

from mcubes_gpu.core import Floats

from .blocks import Block, text_numbers

_FUSED = re.compile(rb"(?<=\d)(?=-\d*\.)")  # a minus that fills its column
_BARE_EXPONENT = re.compile(rb"(?<=\d)(?=[-+]\d{3}\b)")  # Fortran drops the E before three digits
FLOAT = np.dtype(np.float64)


def all_numbers(text: bytes) -> Floats:
    try:
        return text_numbers(text, FLOAT)
    except ValueError:  # repairing takes longer than reading, and few files need it
        return text_numbers(_repaired(text), FLOAT)


def as_block(values: Floats, shape: tuple[int, ...]) -> Floats:
    """Arrange numbers in a shape whose first axis runs fastest."""
    return Block(shape, FLOAT, "text").filled_with(values)


def leading_numbers(line: bytes) -> list[float]:
    """Return the numbers that a line starts with. A comment may follow them."""
    numbers = []
    for word in _repaired(line).split():
        try:
            numbers.append(float(word))
        except ValueError:
            break
    return numbers


def next_numbers(lines: Iterator[bytes], least: int, meaning: str) -> list[float]:
    """Read the numbers of the next line that is not blank. It must have at least `least`."""
    line = next((line for line in lines if line.strip()), None)
    if line is None:
        raise EOFError
    if len(numbers := leading_numbers(line)) < least:
        found = line.strip()[:60].decode(errors="replace")
        raise ValueError(f"where it should give {meaning}, it has {found!r}")
    return numbers


def _repaired(text: bytes) -> bytes:
    return _BARE_EXPONENT.sub(b"E", _FUSED.sub(b" ", text.upper().replace(b"D", b"E")))
