"""Placing a folder's slices by the numbers in their names."""

import re

import numpy as np

from mcubes_gpu.core import Floats, Mask, some_of, warn

from .names import Name, Stack

_DATE = r"(19|20)\d\d(?P<dash>[-_.]?)(0\d|1[0-2])(?P=dash)[0-3]\d(\d{4,9})?"
_CLOCK = r"(?!00)[0-2]\d(?P<colon>[-.:]?)[0-5]\d(?P=colon)[0-5]\d"
_UNIX_TIME = r"1\d{9}(\d{3})*"
_TIME_STAMP = re.compile(rf"(?<!\d)({_DATE}|{_CLOCK}|{_UNIX_TIME})(?!\d)")
_TOLERANCE = 0.1  # a share of a step, since numbers such as 0.33 and 0.67 are rounded
_MAX_GAP = 3  # times the number of slices, beyond which a jump is not taken for lost slices


def slice_shifts(stack: Stack) -> Floats | None:
    """Return the shifts that move slices to where their numbers say, and name any gaps.

    The numbers' usual step is one slice. Time stamps and irregular numbers only give the order.
    """
    names, at = stack
    if at is None or len(names) < 3 or all(_is_time_stamp(name, at) for name in names):
        return None
    steps = np.diff([float(name.numbers[at]) for name in names])
    if (unit := _usual_step(steps)) is None:
        return None
    widths = np.where(_is_whole(steps / unit), np.rint(steps / unit), steps / unit)
    is_jump = widths > _MAX_GAP * len(names)
    widths[is_jump] = 1
    folder = names[0].file.parent
    if jumps := [_between(names, before) for before in np.flatnonzero(is_jump).tolist()]:
        warn(f"The numbers in {folder} jump too far to mean a gap {some_of(jumps)}. None is left.")
    if gaps := [
        f"{_skipped(names[before].numbers[at], unit, widths[before])}, {_between(names, before)}"
        for before in np.flatnonzero(widths > 1.5).tolist()
    ]:
        warn(f"Slices are missing from {folder}: {some_of(gaps)}. The surface bridges the gap.")
    shifts = np.zeros((len(names), 3))
    shifts[1:, 2] = np.cumsum(widths - 1)
    return shifts if shifts.any() else None


def _is_time_stamp(name: Name, at: int) -> bool:
    start = len("".join([*name.words[: at + 1], *name.digits[:at]]))
    stamps = _TIME_STAMP.finditer(name.file.stem.casefold())
    return any(stamp.start() <= start < stamp.end() for stamp in stamps)


def _usual_step(steps: Floats) -> float | None:
    """Return the step from one slice to the next, or None if the numbers do not count slices."""
    least, median = float(steps.min()), float(np.median(steps))
    if least <= 0 or steps.max() < 1.5 * least + 1e-9:  # even steps may be rounded to 2 and 3
        return None
    if _is_whole(steps / least).all() and (steps < (1 + _TOLERANCE) * least).mean() > 0.2:
        return least
    return median if np.isclose(steps, median).mean() > 0.6 else None


def _is_whole(ratios: Floats) -> Mask:
    return np.asarray(abs(ratios - np.maximum(np.rint(ratios), 1)) <= _TOLERANCE)


def _skipped(number: float, unit: float, width: float) -> str:
    first, last = (f"{number + count * unit:.12g}" for count in (1, round(width) - 1))
    return first if first == last else f"{first} to {last}"


def _between(names: list[Name], before: int) -> str:
    return f"between {names[before].file.name} and {names[before + 1].file.name}"
