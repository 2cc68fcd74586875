"""Detecting missing slices."""

import itertools
from collections.abc import Sequence

import numpy as np

from mcubes_gpu.core import Array


def usual_step(steps: Array) -> float:
    """Return the commonest step, to within 2%. The smallest wins a tie."""
    ordered = np.sort(steps)
    alike = np.searchsorted(ordered, 1.02 * ordered, "right") - np.arange(len(ordered))
    return float(ordered[alike.argmax()])


def gaps_in_counting(numbers: Sequence[float]) -> tuple[float, list[int]]:
    """Return the step, and the index before each gap. Irregular numbers, like times, have none."""
    steps = np.diff(numbers)
    if len(steps) < 2 or not (steps > 0).all():
        return 1, []
    ratios = steps / steps.min()
    is_counting = np.allclose(ratios, ratios.round(), atol=0.1) and (ratios < 1.1).mean() > 0.2
    return float(steps.min()), np.flatnonzero(ratios > 1.5).tolist() if is_counting else []


def gaps_in_space(heights: Sequence[float], numbers: Sequence[float]) -> list[int]:
    """Return the index before each gap. Many wide steps in a row count only if `numbers` skip."""
    steps, counted = np.diff(heights), abs(np.diff(numbers))
    if len(steps) < 2:
        return []
    skips, wide = counted > 1.5 * usual_step(counted), steps > 1.8 * usual_step(steps)
    beside = np.pad(steps, 1, constant_values=np.inf)
    found = skips & (steps > 1.8 * np.minimum(beside[:-2], beside[2:]))
    for is_wide, places in itertools.groupby(range(len(steps)), lambda at: bool(wide[at])):
        run = list(places)
        is_spacing = len(run) > 3 or (len(run) == 3 and (run[0] == 0 or run[-1] == len(steps) - 1))
        found[run] |= is_wide & (skips[run] | (not is_spacing))
    return np.flatnonzero(found).tolist()
