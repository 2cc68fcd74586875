"""Telling a label map from a scan, and the level at which all its labels are inside.

Both may hold whole numbers. A label fills a region, and touches a few others in no order. A scan's
values change from sample to sample, or else they rise and fall through their neighbours in order.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Indices, Mask
from mcubes_gpu.geometry import Volume, labels_in
from mcubes_gpu.geometry.segments import is_label_map
from mcubes_gpu.storage import store

_SLAB = 1 << 20  # samples at a time
_ENOUGH_WALLS = 1 << 19  # the rest of a volume is not read once so many have been seen
_MAX_RESTLESS = 0.7  # the share of changes along a row that another follows at once
_FEW_CHANGES = 100  # so few say nothing about a slab
_MAX_SHARED = 0.43  # the share of a typical label's faces, background aside, that touch another
_MAX_NEIGHBORS = 30  # the labels that a typical label touches
_MAX_ORDERED = 0.9  # the share of a typical label's walls with the next value up or down
_FEW_VALUES = 9  # up to this many nested regions are labels, and more are the steps of a ramp


class LabelLevel(float):
    """A label map's default level, which is half a unit above its background.

    At this level the samples are taken as the mask of all the labels. At the same plain number
    they are interpolated, which puts the surface further out around a higher label.
    """

    @property
    def background(self) -> int:
        return round(self - 0.5)

    def mask(self, volume: Volume, stored: Array) -> Array:
        labels = labels_in(volume, stored)
        if labels.dtype.kind == "f":  # a later timepoint may have values between the labels
            return np.asarray(abs(labels - self.background) >= 0.5)  # NaN is outside
        return np.asarray(labels != self.background)


class _Survey(NamedTuple):
    """A volume's values in rising order, with their counts and the walls between them."""

    values: Array
    counts: Array
    walls: Indices  # (2, n): the places in `values` of the two samples at each face that differ


def label_level(volume: Volume) -> LabelLevel | None:
    """Return the level that holds every label, or None for a scan or a mask of two values."""
    if len(volume._segments) > 1 and is_label_map(volume):
        return LabelLevel(0.5)
    if volume.data.dtype == np.bool_ or (survey := _surveyed(volume)) is None:
        return None
    if (background := _background(volume, int(survey.values[0]))) is None:
        return None
    return LabelLevel(background + 0.5) if _holds_labels(survey, background) else None


def _background(volume: Volume, least: int) -> int | None:
    """Return 0, or the least value if that fills most corners, as -1 or 1 does in some maps.

    Values of both signs are labels only if 0 fills most corners. Else they may be distances.
    """
    if least == 0:
        return 0
    ends = ((range(1), range(count - 1, count)) for count in volume.data.shape)
    stored = np.ravel([store.read(volume.data, box) for box in itertools.product(*ends)])
    corners = _labels(volume, stored)
    if np.count_nonzero(corners == least) > 4 and abs(least) < 2**51:  # floats skip halves there
        return least
    return 0 if least > 0 or np.count_nonzero(corners == 0) > 4 else None


def _holds_labels(survey: _Survey, background: int) -> bool:
    count, is_label = len(survey.values), survey.values != background
    own, other = np.hstack([survey.walls, survey.walls[::-1]])

    def for_each_label(places: Indices) -> Indices:
        found: Indices = np.bincount(places, minlength=count)[is_label]
        return found

    walls, shared = for_each_label(own), for_each_label(own[is_label[other]])
    inner_faces = 6 * survey.counts[is_label] - (walls - shared)
    neighbors = for_each_label(np.unique(own * count + other) // count)
    ordered = for_each_label(own[abs(own - other) == 1]) / np.maximum(walls, 1)
    return bool(
        np.median(shared / np.maximum(inner_faces, 1)) <= _MAX_SHARED
        and np.median(neighbors) <= _MAX_NEIGHBORS
        and (count <= _FEW_VALUES or np.median(ordered) <= _MAX_ORDERED)
    )


def _surveyed(volume: Volume) -> _Survey | None:
    """Return None for under three values, or as soon as a slab shows that this is no label map."""
    seen, runs, lengths, walls = None, [], [], []
    for slab in _slabs(volume.data):
        row = slab.ravel()
        changes = _differ(row)
        restless = np.count_nonzero(changes[1:] & changes[:-1])
        if restless > _MAX_RESTLESS * np.count_nonzero(changes) + _FEW_CHANGES:
            return None
        starts = np.concatenate([[0], changes.nonzero()[0] + 1])
        firsts = _labels(volume, row[starts])
        if firsts.dtype.kind == "f" and (np.isinf(firsts) | (firsts != firsts.round())).any():
            return None
        seen = np.unique(firsts) if seen is None else np.union1d(seen, firsts)
        if len(seen) < 3:
            continue
        runs.append(firsts)
        lengths.append(np.diff(starts, append=len(row)))
        for along in (slab, slab.swapaxes(0, 1), slab.swapaxes(0, 2)):
            differs = _differ(along)
            sides = _labels(volume, np.array([along[1:][differs], along[:-1][differs]]))
            walls.append(sides[:, sides[0] != sides[1]])
        if sum(wall.shape[1] for wall in walls) > _ENOUGH_WALLS:
            break
    if seen is None or len(seen) < 3:
        return None
    counts = np.bincount(seen.searchsorted(np.hstack(runs)), np.hstack(lengths), len(seen))
    return _Survey(seen, counts, seen.searchsorted(np.hstack(walls)))


def _slabs(data: Any) -> Iterator[Array]:
    """Yield slabs whose last axis is the fastest in memory."""
    for _, block in store.blocks(data, "Measuring"):
        block = block.T if abs(block.strides[0]) < abs(block.strides[2]) else block
        thickness = max(1, _SLAB // block[0].size)
        yield from (block[start : start + thickness] for start in range(0, len(block), thickness))


def _differ(stored: Array) -> Mask:
    """Compare neighbours along the first axis, by their bits, so that NaNs are equal."""
    bits = stored.view(f"u{stored.itemsize}") if stored.itemsize <= 8 else stored
    differs: Mask = bits[1:] != bits[:-1]
    return differs


def _labels(volume: Volume, stored: Array) -> Array:
    labels = labels_in(volume, stored)
    return np.where(np.isnan(labels), 0, labels) if labels.dtype.kind == "f" else labels
