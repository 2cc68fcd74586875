"""A Python function as a source. NumPy samples it, and the GPU does the rest."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.errors import InputError
from mcubes_gpu.geometry.grid import Grid, box
from mcubes_gpu.geometry.values import value_range
from mcubes_gpu.geometry.volume import Volume
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.sources.base import DEFAULT_BOUNDS, DEFAULT_RESOLUTION, Source
from mcubes_gpu.sources.options import Options, Settings
from mcubes_gpu.sources.sampled import upload_differences
from mcubes_gpu.sources.samples import Samples
from mcubes_gpu.sources.threshold import threshold

_SLAB = 1 << 21  # samples a call, which bounds the function's own temporaries


class Function(Source):
    def __init__(self, function: Callable[..., Any], options: Options) -> None:
        self.name = getattr(function, "__name__", "function").strip("<>")
        self._function = function
        self._box = box(DEFAULT_BOUNDS if options.bounds is None else options.bounds)
        resolution = DEFAULT_RESOLUTION if options.resolution is None else options.resolution
        self.grid = Grid.spanning(*self._box, resolution)
        self._volume: Volume | None = None
        self._is_mask = False

    def load(self) -> None:
        if self._volume is not None:
            return
        shape = self.grid.shape
        x, y, z = map(np.linspace, *self._box, shape)
        values = np.empty(shape)
        thickness = max(1, _SLAB // (shape[1] * shape[2]))
        for start in range(0, shape[0], thickness):
            part = slice(start, start + thickness)
            values[part] = slab = self._call(*np.meshgrid(x[part], y, z, indexing="ij"))
            self._is_mask = slab.dtype == bool
        self._volume = Volume(values)
        self.default_inside = "above" if self._is_mask else "below"

    def default_level(self) -> float:
        return 0.5 if self._is_mask else 0.0

    def value_range(self, device: Device, samples: Samples) -> tuple[float, float]:
        assert self._volume is not None, "load() comes first"
        return value_range(self._volume)

    def real_value(self, stored: float, settings: Settings) -> float:
        return stored + settings.level

    def depends_on(self, settings: Settings) -> Hashable:
        return settings.level

    def fill(self, device: Device, samples: Samples, settings: Settings) -> None:
        assert self._volume is not None, "load() comes first"
        upload_differences(samples, self._volume, settings.level)

    def threshold(self, settings: Settings) -> Inputs:
        return threshold(self.dtype, 0.0, settings.inside)

    def _call(self, x: NDArray[Any], y: NDArray[Any], z: NDArray[Any]) -> NDArray[Any]:
        try:
            with np.errstate(all="ignore"):  # NaN is a fair answer: it is outside
                values = np.asarray(self._function(x, y, z))
        except Exception as error:
            raise InputError(
                f"The function {self.name}(x, y, z) must take three NumPy arrays, "
                f"but raised {type(error).__name__}: {error}"
            ) from error
        if values.dtype.kind not in "biuf" or values.shape not in (x.shape, ()):
            raise InputError(
                f"The function {self.name}(x, y, z) must return real numbers shaped like its "
                f"arguments, {x.shape}, but returned {values.dtype} shaped {values.shape}."
            )
        return values
