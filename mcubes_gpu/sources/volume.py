"""A sampled volume as a source, and one label of a segmentation as its mask."""

import copy
from typing import Any, Self

import numpy as np

from mcubes_gpu.core import Array, coordinates
from mcubes_gpu.core.box import Sides, box_of, slices
from mcubes_gpu.geometry import Volume, grid_of, is_scaled, labels_in, real_values, with_data
from mcubes_gpu.geometry.segments import own_samples
from mcubes_gpu.samples import statistics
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

    def default_level(self) -> float:
        return self.statistic(statistics.default_level)

    def default_inside(self) -> str:
        return "above"

    def facts(self) -> dict[str, str]:
        volume = self.volume
        scaling = f", times {volume.scale:g} plus {volume.offset:g}" if is_scaled(volume) else ""
        uneven = "" if self.grid.slice_shifts is None else ", on average: the slices are uneven"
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
        self._label = label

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
