"""Merging segments, which may overlap, into one label map."""

from collections.abc import Mapping, Sequence

import numpy as np

from mcubes_gpu.core import Array, Mask
from mcubes_gpu.core.box import slices
from mcubes_gpu.geometry import Segment

from .blocks import allocate

Segments = dict[float, Segment]


def merge_segments(
    shape: Sequence[int], segments: Mapping[float, Segment]
) -> tuple[Array, Segments]:
    """Paint the segments in order. Only those that end up partly hidden keep their masks."""
    data = allocate(shape, np.min_scalar_type(int(max(segments, default=0))))
    for label, (_, _, box, mask) in segments.items():
        if mask is not None:
            data[slices(box)][mask] = label
    kept = {}
    for label, segment in segments.items():
        name, color, box, mask = segment
        hidden = mask is not None and (data[slices(box)][mask] != label).any()
        kept[label] = segment if hidden else Segment(name, color)
    return data, kept


def cropped(segment: Segment, mask: Mask) -> Segment:
    used = [np.flatnonzero(mask.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    if not len(used[0]):
        return segment
    box = tuple(range(int(along[0]), int(along[-1]) + 1) for along in used)
    return segment._replace(box=box, mask=mask[slices(box)].copy("K"))
