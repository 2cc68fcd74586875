"""Sources whose samples are on the host: in an array, a file, or a Python function's results."""

import copy
from collections.abc import Callable
from typing import Any, Self, TypeVar, cast

import numpy as np

from mcubes_gpu.core import Box
from mcubes_gpu.core.box import slices
from mcubes_gpu.geometry import Volume, grid_of, with_data
from mcubes_gpu.geometry.upright import up_in
from mcubes_gpu.gl import OpenDevice
from mcubes_gpu.samples import statistics
from mcubes_gpu.samples.differences import upload_differences
from mcubes_gpu.samples.missing import GapLevels, gap_levels
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.samples.threshold import Encoding
from mcubes_gpu.sources.base import Source, describe_range
from mcubes_gpu.storage import store

T = TypeVar("T")


class ArraySource(Source):
    """A source that uploads a `Volume`, which may be lazy, whole or a brick at a time."""

    def __init__(self, name: str, volume: Volume, stored_type: np.dtype[Any]) -> None:
        super().__init__(name, grid_of(volume))
        self.volume, self.space, self.unit = volume, volume.space, volume.unit
        self.segmentation = volume  # with all its segments, which loading or a label would drop
        self.up = volume._up or up_in(volume.space)
        self.stored_type = stored_type  # the samples' type on the host
        self._is_exact = False  # whether `dtype` holds them, or only their distance from the level
        self._held = self.box  # the part of the grid that `volume` holds
        self._measured = volume  # the volume that the statistics describe
        self._statistics: dict[object, Any] = {}
        self._ask_whole: Callable[[], GapLevels] | None = None  # set if this holds only a brick

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        data = self.volume.data[slices(samples.box, self._held)]
        if self._is_exact:
            has_missing = samples.upload(data)
        else:
            has_missing = upload_differences(samples, with_data(self.volume, data), settings.level)
        if has_missing:
            samples.gap_levels = self.gap_levels()

    def gap_levels(self) -> GapLevels:
        """Decide what missing samples stand for. This reads the whole volume, the first time."""
        return self._ask_whole() if self._ask_whole else self.statistic(gap_levels)

    def encoding(self, settings: Settings) -> Encoding:
        if self._is_exact:
            return Encoding(self.volume.scale, self.volume.offset)
        return Encoding(origin=settings.level)

    def load(self, level: float | None = None) -> None:
        if store.is_lazy(data := self.volume.data):
            loaded = store.read(data, self._held, self.stored_type)
            self.volume = self._measured = with_data(self.volume, loaded)

    def why_empty(self, where: str, settings: Settings, open_device: OpenDevice) -> str:
        return describe_range(self, where, self.statistic(statistics.value_range))

    def statistic(self, measure: Callable[[Volume], T]) -> T:
        """Measure the whole volume with this function, and remember the result."""
        if measure not in self._statistics:
            self._statistics[measure] = measure(self._measured)
        return cast(T, self._statistics[measure])

    def array(self, level: float) -> Any:
        """Return the array, which may be lazy, that the bricks of this level are read from."""
        return self.volume.data

    def holding(self, box: Box, data: Any, ask_whole: Callable[[], GapLevels]) -> Self:
        """Return a copy that holds only `data`, which are the samples of `box`.

        If any is missing, the copy calls `ask_whole` for the whole source's `gap_levels`.
        """
        part = copy.copy(self)
        part.volume = part._measured = part.segmentation = with_data(self.volume, data)
        part._held, part._statistics, part._ask_whole = box, {}, ask_whole
        return part
