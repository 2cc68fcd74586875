"""Finding the labels of a segmentation, and the box that each is in."""

import numpy as np

from mcubes_gpu.core import Array, Box, Indices, InputError
from mcubes_gpu.core.box import grown, tiles
from mcubes_gpu.geometry import Volume, grid_of, labels_in
from mcubes_gpu.geometry.cropping import within_cut
from mcubes_gpu.geometry.segments import is_label_map, own_samples
from mcubes_gpu.storage import store

_SLAB = 1 << 20  # samples at a time, which bounds the lists of their runs


def label_boxes(volume: Volume) -> dict[int, Box]:
    """Find the box around each label, with a layer of other samples."""
    boxes = _boxes_in_samples(volume) if is_label_map(volume) else {}
    boxes |= {int(label): one.box for label, one in volume._segments.items() if one.box}
    if volume._cut is not None:
        boxes = {label: box for label, box in boxes.items() if _is_within_cut(volume, label, box)}
    return {label: grown(box, (1, 1, 1)) for label, box in boxes.items()}


def _is_within_cut(volume: Volume, label: int, box: Box) -> bool:
    """Say whether an oblique crop leaves any of the label's samples, all of which are in `box`."""
    grid, alone = grid_of(volume), own_samples(volume, label)
    data = volume.data if alone is None else alone
    for tile in tiles(box, store.blocks_from((1, 1, 1), grid.shape, _SLAB)):
        if within_cut(grid, tile, labels_in(volume, store.read(data, tile)) == label).any():
            return True
    return False


def _boxes_in_samples(volume: Volume) -> dict[int, Box]:
    ends: dict[int, tuple[Indices, Indices]] = {}
    for box, block in store.blocks(volume.data, "Finding labels"):
        memory_order = slice(None, None, -1 if abs(block.strides[0]) < abs(block.strides[2]) else 1)
        block = block.transpose((0, 1, 2)[memory_order])
        thickness = max(1, _SLAB // block[0].size)
        for start in range(0, len(block), thickness):
            corner = np.add([r.start for r in box], (start, 0, 0)[memory_order])
            labels, *found = _ends_of_labels(volume, block[start : start + thickness])
            lows, highs = (corner + points[:, memory_order] for points in found)
            for label, low, high in zip(map(int, labels), lows, highs, strict=True):
                known = ends.get(label, (low, high))
                ends[label] = np.minimum(low, known[0]), np.maximum(high, known[1])
    ends.pop(0, None)
    return {label: tuple(map(range, low, high + 1)) for label, (low, high) in ends.items()}


def _ends_of_labels(volume: Volume, slab: Array) -> tuple[Array, Indices, Indices]:
    """Return the labels in a slab, and each one's least and greatest indices.

    Only the ends of a run of equal samples can matter. That beats scipy.ndimage.find_objects on a
    segmentation's long runs, though not on noise, and labels may be negative, huge or scaled.
    """
    bits = slab.view(f"u{slab.itemsize}") if slab.itemsize <= 8 else slab  # so that NaNs are equal
    is_first = np.ones(slab.shape, bool)
    np.not_equal(bits[:, :, 1:], bits[:, :, :-1], out=is_first[:, :, 1:])
    starts = np.flatnonzero(is_first)
    firsts = np.unravel_index(starts, slab.shape)
    lasts = (*firsts[:2], firsts[2] + np.diff(starts, append=slab.size) - 1)
    labels, which = np.unique(_whole(labels_in(volume, slab[firsts])), return_inverse=True)
    lows, highs = np.full((3, len(labels)), slab.size), np.zeros((3, len(labels)), np.intp)
    for axis in range(3):
        np.minimum.at(lows[axis], which, firsts[axis])
        np.maximum.at(highs[axis], which, lasts[axis])
    return labels, lows.T, highs.T


def _whole(labels: Array) -> Array:
    """Check that the labels are whole numbers, and turn NaN into 0."""
    if labels.dtype.kind != "f":
        return labels
    labels = np.where(np.isnan(labels), 0, labels)
    if not (whole := np.isfinite(labels) & (labels == labels.round())).all():
        raise InputError(
            f"Labels are whole numbers, but this volume holds {labels[~whole].min():.9g}. "
            f"If it is no segmentation, mesh it at a level."
        )
    return labels
