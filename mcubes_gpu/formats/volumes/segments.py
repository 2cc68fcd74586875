"""Segments that may overlap, as one label map."""

from collections.abc import Mapping, Sequence

import numpy as np

from mcubes_gpu.core import Array, Box, Mask
from mcubes_gpu.core.box import slices
from mcubes_gpu.formats.volumes.blocks import allocate
from mcubes_gpu.geometry import Segment

Segments = dict[float, Segment]


def painted(shape: Sequence[int], segments: Mapping[float, Segment]) -> tuple[Array, Segments]:
    """Each over those before it. Only one that is then partly hidden keeps its mask."""
    data = allocate(shape, np.min_scalar_type(int(max(segments, default=0))))
    data[...] = 0
    for label, (_, _, box, mask) in segments.items():
        if mask is not None:
            data[slices(box)][mask] = label
    kept = {}
    for label, segment in segments.items():
        hidden = (
            segment.mask is not None and (data[slices(segment.box)][segment.mask] != label).any()
        )
        kept[label] = segment if hidden else Segment(segment.name, segment.color)
    return data, kept


def cropped(segment: Segment, mask: Mask) -> Segment:
    """With this mask, in the least box that holds it."""
    used = [np.flatnonzero(mask.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    if not len(used[0]):
        return segment
    box: Box = tuple(range(int(along[0]), int(along[-1]) + 1) for along in used)
    return segment._replace(box=box, mask=mask[slices(box)].copy("K"))
