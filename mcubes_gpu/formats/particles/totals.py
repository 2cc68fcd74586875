"""Leaving out the rows of a table that sum up the others, such as a spreadsheet's totals."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from mcubes_gpu.core import Array, Floats, some_of, warn

from .table import Numbered, ParticleRows

_LABEL = r'\b({})s?\b[:" ]*([-+.,;\t\d]|$)'  # a word that ends its field
_TOTAL = re.compile(_LABEL.format("(sub|grand)?total|sum"), re.IGNORECASE)
_MEAN = re.compile(_LABEL.format("mean|average|avg"), re.IGNORECASE)
_STATISTIC = re.compile(
    _LABEL.format(r"mean|average|avg|median|sd|std|stdev|dev|count|(min|max)(imum)?") + r"|\b\d\d%",
    re.IGNORECASE,
)
_MAX_STATISTICS = 10  # rows
_LINES_AT_ONCE = 1024
_TOLERANCE = 0.005  # a total may be rounded, or be the sum of numbers that have since been


def without_labelled_totals(lines: Iterator[Numbered], name: str) -> Iterator[Numbered]:
    """Drop rows that are labelled as totals, and a closing block of statistics with a mean."""
    last = list(itertools.islice(lines, 2))
    if all(_TOTAL.search(text) for _, text in last):  # it is the particles' own name
        yield from itertools.chain(last, lines)
        return
    lines, last, dropped = itertools.chain(last, lines), [], list[int]()
    while some := list(itertools.islice(lines, _LINES_AT_ONCE)):
        together = "".join([text for _, text in some]).lower()
        if "total" in together or "sum" in together:  # this spares most lines a slow search
            dropped += [number for number, text in some if _TOTAL.search(text)]
            some = [line for line in some if not _TOTAL.search(line[1])]
        last += some
        yield from last[:-_MAX_STATISTICS]
        del last[:-_MAX_STATISTICS]
    block = list(itertools.takewhile(lambda line: _STATISTIC.search(line[1]), reversed(last)))
    if len(block) == len(last) or not any(_MEAN.search(text) for _, text in block):
        block = []
    yield from last[: len(last) - len(block)]
    if dropped := sorted([*dropped, *(number for number, _ in block)]):
        which = f"line{'s' if dropped[1:] else ''} {some_of(dropped)}"
        warn(f"The totals or statistics in {which} of {name} are left out.")


def without_bare_total(batches: Iterator[ParticleRows], name: str) -> Iterator[ParticleRows]:
    """Drop a last row that holds the sums of the others, whatever its label."""
    if (held := next(batches, None)) is None:
        return
    others = _Summary(held.rows.shape[1])
    for batch in batches:
        others.add(held.rows)
        yield held
        held = batch
    others.add(held.rows[:-1])
    if others.add_up_to(held.rows[-1]):
        warn(f"The last row of {name} is left out: it holds the totals of the others.")
        held = held._replace(rows=held.rows[:-1])
    yield held


class _Summary:
    """The sums and ranges of some rows' columns."""

    def __init__(self, width: int) -> None:
        self._count, self._sums = 0, np.zeros(width)
        self._low, self._high = np.full(width, np.inf), np.full(width, -np.inf)

    def add(self, rows: Array) -> None:
        self._count += len(rows)
        self._sums += rows.sum(axis=0)
        self._low = np.minimum(self._low, rows.min(axis=0, initial=np.inf))
        self._high = np.maximum(self._high, rows.max(axis=0, initial=-np.inf))

    def add_up_to(self, row: Floats) -> bool:
        """Compare the sums with a row. A few positions, or a lattice's, may add up by chance."""
        is_whole = (row == row.round()).all()
        is_among = ((self._low <= row) & (row <= self._high)).all()
        if self._count < (2 if len(row) > 3 else 4) or (is_among and is_whole):
            return False
        slack = _TOLERANCE * (abs(self._sums) + self._high - self._low)
        return bool((abs(row - self._sums) <= slack).all())
