"""A sampled volume as a source, and one label of a segmentation as its mask."""

import copy
import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from mcubes_gpu.core import Array, coordinates
from mcubes_gpu.core.box import Sides, box_of, slices
from mcubes_gpu.geometry import Volume, grid_of, is_scaled, labels_in, real_values, with_data
from mcubes_gpu.geometry.segments import own_samples
from mcubes_gpu.samples import border, statistics
from mcubes_gpu.samples.band import least_around_band
from mcubes_gpu.samples.label_maps import LabelLevel, label_level
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.samples.threshold import Encoding
from mcubes_gpu.sources.array import ArraySource
from mcubes_gpu.storage import store


class VolumeSource(ArraySource):
    """A volume. Its 8- and 16-bit integers and its float32 samples are uploaded as they are."""

    def __init__(self, name: str, volume: Volume) -> None:
        super().__init__(name, volume, store.stored_type(volume.data))
        self.has_resolution = False
        self.original: Self | None = None  # the source that this one is a subsample of
        if (exact := self._exact_type()) is not None:
            self.dtype, self._is_exact = np.dtype(exact), True

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        if not isinstance(level := settings.level, LabelLevel):
            return super().fill(samples, settings)

        def mask(out: Array, slab: Array) -> None:
            out[...] = level.mask(self.volume, slab)

        samples.upload(self.volume.data[slices(samples.box, self._held)], mask)

    def encoding(self, settings: Settings) -> Encoding:
        if isinstance(settings.level, LabelLevel):
            return Encoding(offset=-0.5, origin=settings.level)
        return super().encoding(settings)

    def default_level(self) -> float:
        if self._holds_distances():
            return 0.0
        return self.statistic(label_level) or self.statistic(statistics.default_level)

    def default_inside(self) -> str:
        return "above"

    def default_sides(self, levels: Sequence[float]) -> list[str]:
        """Put the inside below, as for signed distances, where above would hold the whole border.

        That takes a level of 0 or less. The other levels that the border is above then follow it.
        """
        if min(levels) > 0 or not self._border_is_above(min(levels)):
            return ["above"] * len(levels)
        return ["below" if self._border_is_above(level) else "above" for level in levels]

    def facts(self) -> dict[str, str]:
        volume = self.volume
        scaling = f", times {volume.scale:g} plus {volume.offset:g}" if is_scaled(volume) else ""
        uneven = "" if self.grid.layers is None else ", on average: the steps are uneven"
        low, high, mean, deviation = self.statistic(statistics.summary)
        return {
            "type": self.stored_type.name + scaling,
            "spacing": coordinates(volume.spacing) + uneven,
            "space": volume.space or "not stated",
            "unit": volume.unit or "not stated",
            "range": f"{low:.9g} to {high:.9g}",
            "mean": f"{mean:.6g}",
            "std deviation": f"{deviation:.6g}",
            **volume._provenance.contents,
            **{f"label {label}": str(segment) for label, segment in volume._segments.items()},
        }

    def subsampled(self, volume: Volume, steps: Sides) -> Self:
        """Return a copy that holds every so many samples, and keeps this source's statistics."""
        part = copy.copy(self)
        part.original, part.volume, part.grid = self, volume, grid_of(volume)
        part.blur = tuple(sigma / step for sigma, step in zip(self.blur, steps, strict=False))
        part._held, part._is_exact = box_of(part.grid.shape), part._exact_type() is not None
        return part

    @property
    def _may_be_band(self) -> bool:
        """Whether the outermost known samples must stand in for the border."""
        return math.isnan(self.statistic(border.first_value))

    def _holds_distances(self) -> bool:
        """Say whether it has both signs, and a positive border that holds its largest value."""
        if not self._border_is_above(0):
            return False
        if self._may_be_band:
            return True
        least, greatest = self.statistic(statistics.value_range)
        return least < 0 and self.statistic(border.greatest_on_border) >= greatest

    def _border_is_above(self, level: float) -> bool:
        """Say whether the values are floats, and all on the border are known and above `level`."""
        if self.stored_type.kind != "f" and self.volume.scale % 1 == 0:
            return False
        if self._may_be_band:
            return self.statistic(least_around_band) > level
        measures = (border.first_value, border.least_on_border)  # the first is far cheaper
        return all(self.statistic(measure) > level for measure in measures)

    def _exact_type(self) -> Any:
        """Return a type that the GPU reads and that holds every sample, if one is known to."""
        dtype, data = self.stored_type, self.volume.data
        if dtype.kind == "b":
            return np.uint8
        if dtype.kind == "f":
            return np.float32 if dtype.itemsize <= 4 else None
        if dtype.itemsize <= 2:
            return dtype.newbyteorder("=")
        if store.is_lazy(data) or data.nbytes > 1 << 30:  # a pass to find out would cost too much
            return None
        return np.float32 if max(-int(data.min()), int(data.max())) <= 2**24 else None


class LabelSource(VolumeSource):
    def __init__(self, name: str, volume: Volume, label: float) -> None:
        alone = own_samples(volume, label)
        super().__init__(name, volume if alone is None else with_data(volume, alone))
        self._label, self.segmentation = label, volume

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        samples.upload(self.volume.data[slices(samples.box, self._held)], self._mask)

    def encoding(self, settings: Settings) -> Encoding:
        return Encoding()

    def default_level(self) -> float:
        return 0.5

    def _exact_type(self) -> Any:
        return np.uint8

    def _mask(self, out: Array, slab: Array) -> None:
        values = labels_in if self._label % 1 == 0 else real_values
        with np.errstate(over="ignore"):
            out[...] = values(self.volume, slab) == self._label
