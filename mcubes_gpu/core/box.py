"""Boxes of samples: a range of indices along each axis of the array."""

import itertools
import math
from collections.abc import Iterable, Sequence

Box = tuple[range, ...]
Sides = tuple[int, ...]  # a number of samples for each axis


def box_of(shape: Iterable[int]) -> Box:
    return tuple(map(range, shape))


def shape_of(box: Box) -> tuple[int, int, int]:
    i, j, k = map(len, box)
    return i, j, k


def size_of(box: Box) -> int:
    return math.prod(shape_of(box))


def grown(box: Box, widths: Iterable[int]) -> Box:
    return tuple(range(r.start - by, r.stop + by) for r, by in zip(box, widths, strict=True))


def overlap(one: Box, other: Box) -> Box:
    pairs = zip(one, other, strict=True)
    return tuple(range(max(a.start, b.start), min(a.stop, b.stop)) for a, b in pairs)


def slices(box: Box, within: Box = (range(0),) * 3) -> tuple[slice, ...]:
    """Return the slices that select `box` from an array that holds `within`."""
    pairs = zip(box, within, strict=True)
    return tuple(slice(r.start - outer.start, r.stop - outer.start) for r, outer in pairs)


def tiles(box: Box, steps: Sequence[int]) -> list[Box]:
    """Split `box` at the multiples of `steps`."""
    cuts = (
        [
            range(max(at, r.start), min(at + step, r.stop))
            for at in range(r.start - r.start % step, r.stop, step)
        ]
        for r, step in zip(box, steps, strict=True)
    )
    return list(itertools.product(*cuts))


def describe_box(box: Box) -> str:
    return f"[{', '.join(f'{r.start}:{r.stop}' for r in box)}]"
