"""Parsing text rows of numbers in batches."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Floats

from .columns import Columns

Numbered = tuple[int, str]  # a line's number and text

BATCH = 1 << 16


class ParticleRows(NamedTuple):
    rows: Array  # x, y, z, and perhaps a radius
    columns: Columns

    @classmethod
    def of(cls, stored: Array, columns: Columns) -> "ParticleRows":
        return cls(stored if {*columns.factors} == {1} else stored * columns.factors, columns)


def batches(
    lines: Iterable[Numbered], delimiter: str | None, columns: Columns, width: int
) -> Iterator[ParticleRows]:
    kinds = [(str(at), "f8" if at in columns.indices else "U1") for at in range(width)]

    def parsed(some: Sequence[Numbered]) -> Floats | None:
        texts = [text for _, text in some]
        try:
            table = np.loadtxt(
                texts, kinds, delimiter=delimiter, quotechar='"', comments=None, ndmin=1
            )
        except ValueError:
            return None
        numbers = np.column_stack([table[str(at)] for at in columns.indices])
        return numbers if len(numbers) == len(some) and np.isfinite(numbers).all() else None

    lines = iter(lines)
    while batch := list(itertools.islice(lines, BATCH)):
        if (numbers := parsed(batch)) is None:
            number, text = next((line for line in batch if parsed([line]) is None), batch[0])
            raise ValueError(
                f"line {number} should have {width} fields, with finite numbers and decimal "
                f"points, but is {text.strip()[:80]!r}"
            )
        yield ParticleRows.of(numbers, columns)
