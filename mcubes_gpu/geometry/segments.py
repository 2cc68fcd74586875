"""The segments of a segmentation, and the labels that its samples hold."""

from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Box, Mask
from mcubes_gpu.core.box import overlap, size_of, slices
from mcubes_gpu.geometry.colors import Color, hex_color
from mcubes_gpu.geometry.volume import Volume, is_scaled, real_values

_TOLERANCE = 1e-4  # the rounding error that another program's scaling leaves in labels


class Segment(NamedTuple):
    """A named label. It has a `mask`, covering `box`, only if the volume lacks its whole shape."""

    name: str
    color: Color | None = None
    box: Box = ()
    mask: Mask | None = None

    def within(self, crop: Box) -> "Segment":
        if self.mask is None or not self.box:
            return self
        common = overlap(self.box, crop)
        mask = self.mask[slices(common, self.box)] if size_of(common) else np.zeros((0,) * 3, bool)
        box = tuple(range(cut.start, cut.stop) for cut in slices(common, crop))
        return self._replace(box=box if mask.any() else (), mask=mask)

    def __str__(self) -> str:
        return (self.name or "unnamed") + (f", {hex_color(self.color)}" if self.color else "")


def labels_in(volume: Volume, stored: Array) -> Array:
    """Return the real values, rounding those that are whole to within the file's precision."""
    if not is_scaled(volume) and stored.dtype.kind != "f":
        return stored
    values = real_values(volume, stored)
    rounding = 0 if stored.dtype.kind == "f" else min(abs(volume.scale) / 2, 0.25)
    with np.errstate(invalid="ignore"):
        whole = np.rint(values)
        return np.where(abs(values - whole) <= rounding + _TOLERANCE, whole, values)


def is_label_map(volume: Volume) -> bool:
    """Return False if every segment has its own mask, as when the samples are fractions."""
    return not volume._segments or any(one.mask is None for one in volume._segments.values())


def own_samples(volume: Volume, label: float) -> Array | None:
    """Return a label map of one segment alone, or None if it has no mask of its own."""
    segment = volume._segments.get(label)
    if segment is None or segment.mask is None:
        return None
    data = np.zeros(volume.data.shape, np.min_scalar_type(int(label)), "F")
    if segment.box:
        data[slices(segment.box)][segment.mask] = label
    return data
