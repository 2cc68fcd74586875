"""A volume as a source. 8- and 16-bit integers and float32 go to the GPU as they are."""

import copy
import functools
from collections.abc import Hashable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import store
from mcubes_gpu.core.box import Box, box_of, slices
from mcubes_gpu.core.volume import Volume, grid_of, with_data
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.differences import upload_differences
from mcubes_gpu.sources.levels import default_level, real_values
from mcubes_gpu.sources.options import Options, Settings
from mcubes_gpu.sources.texture import VolumeTexture
from mcubes_gpu.sources.threshold import threshold


class VolumeSource(Source):
    default_inside = "above"
    has_resolution = False

    def __init__(
        self, name: str, volume: Volume, options: Options, dtype: np.dtype[Any] | None = None
    ) -> None:
        self.name, self.volume, self.grid = name, volume, grid_of(volume)
        self.space, self.unit = volume.space, volume.unit
        self.dtype_stored = store.stored_type(volume.data) if dtype is None else dtype
        self._held = box_of(self.grid.shape)  # where the volume's data lie in the grid
        self._label = options.label
        self._default_level = None if options.label is None else 0.5
        exact = _exact_type(volume.data, self.dtype_stored) if self._label is None else np.uint8
        self._wide = exact is None
        self.dtype = np.dtype(np.float32 if exact is None or options.blur else exact)

    def holding(self, box: Box, data: Any) -> Self:
        """A copy that can fill only what lies within `box`, from `data`, which are that box's."""
        part = copy.copy(self)
        part.volume, part._held = with_data(self.volume, data), box
        return part

    def load(self) -> None:
        if store.is_lazy(self.volume.data):
            self.volume = with_data(
                self.volume, store.read(self.volume.data, self._held, self.dtype_stored)
            )

    def default_level(self) -> float:
        if self._default_level is None:
            self._default_level = default_level(self.volume)
        return self._default_level

    def real_value(self, stored: float, settings: Settings) -> float:
        scale, offset = self._scaling
        return stored + settings.level if self._wide else stored * scale + offset

    def depends_on(self, settings: Settings) -> Hashable:
        return settings.level if self._wide else None

    def fill(self, device: Device, samples: VolumeTexture, settings: Settings) -> None:
        data = self.volume.data[slices(samples.box, self._held)]
        if self._label is not None:
            samples.upload(data, self._mask)
        elif self._wide:
            upload_differences(samples, with_data(self.volume, data), settings.level)
        else:
            samples.upload(data)

    def threshold(self, settings: Settings) -> Inputs:
        if self._wide:
            return threshold(self.dtype, 0.0, settings.inside)
        return threshold(self.dtype, settings.level, settings.inside, *self._scaling)

    @functools.cached_property
    def _scaling(self) -> tuple[float, float]:
        return (self.volume.scale, self.volume.offset) if self._label is None else (1, 0)

    def _mask(self, out: NDArray[Any], slab: NDArray[Any]) -> None:
        with np.errstate(over="ignore"):
            out[...] = real_values(self.volume, slab) == self._label


def _exact_type(data: Any, dtype: np.dtype[Any]) -> Any:
    """A type that the GPU reads and that holds every value of `data`, if one is known to."""
    if dtype.kind == "b":
        return np.uint8
    if dtype.kind == "f":
        return np.float32 if dtype.itemsize <= 4 else None
    if dtype.itemsize <= 2:
        return dtype.newbyteorder("=")
    if store.is_lazy(data) or data.nbytes > 1 << 30:  # not worth a pass to find out
        return None
    return np.float32 if max(-int(data.min()), int(data.max())) <= 2**24 else None
