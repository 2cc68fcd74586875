"""A volume as a source. 8- and 16-bit integers and float32 go to the GPU as they are."""

import copy
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mcubes_gpu.core import Box, coordinates
from mcubes_gpu.core.box import Sides, slices
from mcubes_gpu.geometry import Volume, grid_of, is_scaled, real_values, with_data
from mcubes_gpu.gl import Device
from mcubes_gpu.samples import statistics
from mcubes_gpu.samples.differences import upload_differences
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.samples.threshold import Encoding
from mcubes_gpu.sources.base import Parts, Range, Source, Storage
from mcubes_gpu.sources.options import Settings, Sigmas
from mcubes_gpu.sources.subsampling import every
from mcubes_gpu.storage import store
from mcubes_gpu.storage.halos import BrickReader, read_ahead
from mcubes_gpu.storage.lazy import mapping_of
from mcubes_gpu.storage.portable import for_worker


class VolumeSource(Source):
    """`narrowed` allows a pass over wide integers, to see whether float32 holds them all."""

    def __init__(
        self, name: str, volume: Volume, narrowed: bool = True, stored: np.dtype[Any] | None = None
    ) -> None:
        super().__init__(name, grid_of(volume))
        self.volume, self.space, self.unit = volume, volume.space, volume.unit
        self.has_resolution, data = False, volume.data
        self._stored = store.stored_type(data) if stored is None else stored
        self._exact = _exact_type(self._stored, data if narrowed else None)
        self.dtype = np.dtype(np.float32 if self._exact is None else self._exact)
        self.storage = Storage(
            store.block_shape(data),
            store.chunk_shape(data) or (1, 1, 1),
            self._stored.itemsize,
            store.is_lazy(data) or mapping_of(data) is not None,
        )
        self._held = self.box  # where the volume's data lie in the grid
        self._default_level: float | None = None
        self._lobe_level: float | None = None
        self._mean_and_deviation: Range | None = None

    def data_in(self, box: Box) -> Any:
        return self.volume.data[slices(box, self._held)]

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        data = self.data_in(samples.box)
        if self._exact is None:
            upload_differences(samples, with_data(self.volume, data), settings.level)
        else:
            samples.upload(data)

    def facts(self) -> dict[str, str]:
        volume = self.volume
        scaling = f", times {volume.scale:g} plus {volume.offset:g}" if is_scaled(volume) else ""
        uneven = "" if self.grid.slice_shifts is None else ", on average: the slices are uneven"
        low, high, mean, deviation = statistics.summary(volume)
        return {
            "type": self._stored.name + scaling,
            "spacing": coordinates(volume.spacing) + uneven,
            "space": volume.space or "not stated",
            "unit": volume.unit or "not stated",
            "range": f"{low:.9g} to {high:.9g}",
            "mean": f"{mean:.6g}",
            "std deviation": f"{deviation:.6g}",
            **volume._provenance.contents,
            **{f"label {label}": str(segment) for label, segment in volume._segments.items()},
        }

    def encoding(self, settings: Settings) -> Encoding:
        if self._exact is None:
            return Encoding(origin=settings.level)
        return Encoding(self.volume.scale, self.volume.offset)

    def default_level(self) -> float:
        if self._default_level is None:
            self._default_level = statistics.default_level(self.volume)
        return self._default_level

    def mean_and_deviation(self) -> Range:
        if self._mean_and_deviation is None:
            self._mean_and_deviation = statistics.summary(self.volume)[2:]
        return self._mean_and_deviation

    def lobe_level(self) -> float:
        self._lobe_level = self._lobe_level or statistics.lobe_level(self.volume)
        return self._lobe_level

    def default_inside(self) -> str:
        return "above"

    def is_hollow(self, level: float | Sigmas | None) -> bool:
        if self.has_resolution:
            return False
        level = self.resolved(level)
        corners = itertools.product(*((side[:1], side[-1:]) for side in self._held))
        stored = (store.read(self.volume.data, box).item() for box in corners)
        if not all(real_values(self.volume, value) >= level for value in stored):
            return False
        return self.storage.is_lazy or statistics.value_range(self.volume)[0] < level

    def load(self) -> None:
        if store.is_lazy(data := self.volume.data):
            self.volume = with_data(self.volume, store.read(data, self._held, self._stored))

    def parts(self, boxes: Sequence[Box], steps: Sides, halo: Sides, settings: Settings) -> Parts:
        reader = BrickReader(self.volume.data, self._stored, steps, halo)
        ready = map(reader.read, boxes) if self.calls_back else read_ahead(reader, boxes)
        return (self.holding(box, data) for box, data in zip(boxes, ready, strict=True))

    def worker_data(self, box: Box, settings: Settings) -> Any:
        return for_worker(self.volume.data, box)

    def holding(self, box: Box, data: Any) -> Source:
        part = copy.copy(self)
        part.volume, part._held = with_data(self.volume, data), box
        return part

    def thinned(self, steps: Sides) -> Source:
        thinned = VolumeSource(self.name, every(self.volume, steps, self._stored))
        thinned.unit = self.unit
        return thinned

    def value_range(
        self, open_device: Callable[[], Device], boxes: Sequence[Box], settings: Settings
    ) -> Range:
        return statistics.value_range(self.volume)


def _exact_type(dtype: np.dtype[Any], data: Any) -> Any:
    """A type that the GPU reads and that holds every value of `data`, if one is known to."""
    if dtype.kind == "b":
        return np.uint8
    if dtype.kind == "f":
        return np.float32 if dtype.itemsize <= 4 else None
    if dtype.itemsize <= 2:
        return dtype.newbyteorder("=")
    if data is None or store.is_lazy(data) or data.nbytes > 1 << 30:  # not worth a pass to find out
        return None
    return np.float32 if max(-int(data.min()), int(data.max())) <= 2**24 else None
