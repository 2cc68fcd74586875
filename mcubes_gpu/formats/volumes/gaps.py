"""Noticing that slices are missing."""

from collections.abc import Sequence

import numpy as np

from mcubes_gpu.core import Floats


def usual_step(steps: Floats) -> float:
    """The commonest, give or take rounding, and the least of several."""
    ordered = np.sort(steps)
    alike = np.searchsorted(ordered, 1.02 * ordered, "right") - np.arange(len(ordered))
    return float(ordered[alike.argmax()])


def gaps(places: Sequence[float], may_widen: bool = False) -> dict[int, int]:
    """By the slice before each gap, how many would fill it.

    Where the spacing `may_widen`, three equal steps in a row are no gaps.
    """
    steps = np.diff(places)
    if len(steps) < 2 or not (steps > 0).all():
        return {}
    ratios = steps / usual_step(steps)
    same = np.pad(np.isclose(steps[1:], steps[:-1], rtol=0.02), 2)
    stretch = (same[:-3] & same[1:-2]) | (same[1:-2] & same[2:-1]) | (same[2:-1] & same[3:])
    is_gap = (ratios > 1.8) & ~(stretch & may_widen)
    return {int(at): round(ratios[at]) - 1 for at in np.flatnonzero(is_gap)}
