"""Rows of numbers as text, and which of their columns are wanted."""

import itertools
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mcubes_gpu.core import Floats

Numbered = tuple[int, str]  # a line, after its number

BATCH = 1 << 16
_NAME = re.compile(r"(?:(?:pos|position|points)[ _.:]?)?([xyz]|radius)(?: *[(\[].*|_[a-zµ]?m)?")
_NUMBERED = re.compile(r"^(?:points:|centroid-)([012])$")


def named_columns(names: Sequence[str]) -> list[int] | None:
    """Where x, y, z and any radius are. "X", "pos_x", "x (mm)" and "Points:0" all count."""
    names = [_NUMBERED.sub(lambda n: "xyz"[int(n[1])], name.strip().lower()) for name in names]
    plain = [match[1] if (match := _NAME.fullmatch(name)) else name for name in names]
    if "radius" not in plain and "g" not in plain:  # in r, g, b it is red
        plain = ["radius" if name == "r" else name for name in plain]
    if not {*"xyz"} <= {*plain}:
        return None
    return [plain.index(name) for name in (*"xyz", "radius") if name in plain]


def rows(
    lines: Iterable[Numbered], delimiter: str | None, columns: Sequence[int], width: int
) -> Iterator[Floats]:
    """Batches of `columns`, from lines that each have `width` fields."""
    kinds = [(str(at), "f8" if at in columns else "U1") for at in range(width)]

    def parsed(some: Sequence[Numbered]) -> Floats | None:
        texts = [text for _, text in some]
        try:
            with warnings.catch_warnings(action="ignore"):
                table = np.loadtxt(
                    texts, kinds, delimiter=delimiter, quotechar='"', comments=None, ndmin=1
                )
        except ValueError:
            return None
        numbers = np.column_stack([table[str(at)] for at in columns])
        return numbers if len(numbers) == len(some) and np.isfinite(numbers).all() else None

    lines = iter(lines)
    while batch := list(itertools.islice(lines, BATCH)):
        if (numbers := parsed(batch)) is None:
            number, text = next((line for line in batch if parsed([line]) is None), batch[0])
            raise ValueError(
                f"line {number} should have {width} fields, with finite numbers and decimal "
                f"points, but is {text.strip()[:80]!r}"
            )
        yield numbers
