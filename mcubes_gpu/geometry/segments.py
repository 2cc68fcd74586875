"""What a segmentation's samples stand for."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Box, Mask
from mcubes_gpu.core.box import overlap, size_of, slices
from mcubes_gpu.geometry.colors import Color, hex_color

if TYPE_CHECKING:
    from mcubes_gpu.geometry.volume import Volume

_HAIR = 1e-4  # what is left of a scaling that some other program has applied


class Segment(NamedTuple):
    """It has a `mask` of its own, within `box`, only where the volume does not show it whole."""

    name: str
    color: Color | None = None
    box: Box = ()
    mask: Mask | None = None

    def within(self, crop: Box) -> "Segment":
        """As it is in that part of its volume."""
        if self.mask is None or not self.box:
            return self
        common = overlap(self.box, crop)
        mask = self.mask[slices(common, self.box)] if size_of(common) else np.zeros((0,) * 3, bool)
        box = tuple(range(cut.start, cut.stop) for cut in slices(common, crop))
        return self._replace(box=box if mask.any() else (), mask=mask)

    def __str__(self) -> str:
        return (self.name or "unnamed") + (f", {hex_color(self.color)}" if self.color else "")


def labels_in(volume: "Volume", stored: Array) -> Array:
    """The real values, with whole numbers for those that are as near as the file could store."""
    scaled = (volume.scale, volume.offset) != (1, 0)
    if not scaled and stored.dtype.kind != "f":
        return stored
    values = stored * float(volume.scale) + volume.offset if scaled else stored
    rounding = 0 if stored.dtype.kind == "f" else min(abs(volume.scale) / 2, 0.25)
    with np.errstate(invalid="ignore"):
        whole = np.rint(values)
        return np.where(abs(values - whole) <= rounding + _HAIR, whole, values)


def is_label_map(volume: "Volume") -> bool:
    """Not so where every segment has its own mask, as when the samples are fractions."""
    return not volume._segments or any(one.mask is None for one in volume._segments.values())


def own_samples(volume: "Volume", label: float) -> Array | None:
    """For a segment that others hide, a label map of it alone."""
    segment = volume._segments.get(label)
    if segment is None or segment.mask is None:
        return None
    data = np.zeros(volume.data.shape, np.min_scalar_type(int(label)), "F")
    if segment.box:
        data[slices(segment.box)][segment.mask] = label
    return data
