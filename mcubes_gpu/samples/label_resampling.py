"""Resampling labels, so that their outlines move smoothly from one slice to the next.

Each new sample takes the label before it or the one after it, so no new value can arise. Where
those differ, the change comes as far along as the sample is from the first slice's outline,
compared with the second's. This is shape-based interpolation (Raya and Udupa 1990). Where a label
has no outline nearby in the other slice, the change comes midway, so thin parts keep their size.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Floats, check_memory, track
from mcubes_gpu.samples.monotone import cells_of

_REACH = 4  # an outline may move this many times the distance between two slices
_FINER = 0.75  # steps that shrink less than to this share take the nearest sample


def resampled_labels(data: Array, olds: Sequence[Floats], places: Sequence[Floats]) -> Array:
    largest = math.prod(max(len(old), len(new)) for old, new in zip(olds, places, strict=True))
    check_memory(2 * largest * data.itemsize, "Resampling labels, which takes the whole volume,")
    spacing = np.array([np.diff(along).mean() for along in olds])
    for axis in np.argsort(-spacing, kind="stable").tolist():
        cells, shares = cells_of(olds[axis], places[axis])
        result, step = data.take(cells + (shares >= 0.5), axis), places[axis][1]
        if step < _FINER * spacing[axis]:
            given, out = np.moveaxis(data, axis, 0), np.moveaxis(result, axis, 0)
            sides = np.delete(spacing, axis)  # of a slice's pixels
            for cell in track(np.unique(cells[shares % 1 > 0]).tolist(), "Resampling"):
                reach = _REACH * (olds[axis][cell + 1] - olds[axis][cell])
                between = np.flatnonzero(cells == cell)
                _blend(out, between, shares[between], given[cell : cell + 2], sides, reach)
        data, spacing[axis] = result, step
    return data


def _blend(
    out: Array, between: Array, shares: Floats, pair: Array, sides: Floats, reach: float
) -> None:
    """Write the samples that differ in a `pair` of slices into the new slices `between` them."""
    pixels = np.argwhere((pair[0] != pair[1]) & (pair == pair).all(axis=0))
    if not len(pixels):
        return
    first, second = pair[:, *pixels.T]
    leaving = _Outline.of(pair[0], sides).distances(pixels * sides, second, reach)
    coming = _Outline.of(pair[1], sides).distances(pixels * sides, first, reach)
    with np.errstate(invalid="ignore"):
        changes = np.where(np.isfinite(leaving + coming), leaving / (leaving + coming), 0.5)
    out[between[:, None], *pixels.T] = np.where(shares[:, None] < changes, first, second)


class _Outline(NamedTuple):
    """The places in a slice where two pixels differ, each with the label on one of its sides."""

    places: Floats
    labels: Array

    @classmethod
    def of(cls, pixels: Array, sides: Floats) -> "_Outline":
        places, labels = [], []
        halves = [(pixels[:-1], pixels[1:]), (pixels[:, :-1], pixels[:, 1:])]
        for step, (before, after) in zip(np.eye(2), halves, strict=True):
            differs = before != after
            places += 2 * [(np.argwhere(differs) + step / 2) * sides]
            labels += [before[differs], after[differs]]
        return cls(np.concatenate(places), np.concatenate(labels))

    def distances(self, points: Floats, labels: Array, reach: float) -> Floats:
        """Return each point's distance from its label's outline, or infinity beyond `reach`."""
        from scipy.spatial import KDTree

        # A third coordinate keeps different labels out of each other's reach.
        layers = 2 * reach * np.unique(np.append(self.labels, labels), return_inverse=True)[1]
        own, theirs = np.split(layers, [len(self.labels)])
        tree = KDTree(np.column_stack([self.places, own]), balanced_tree=False)
        found = tree.query(np.column_stack([points, theirs]), distance_upper_bound=reach)
        return np.asarray(found[0])
