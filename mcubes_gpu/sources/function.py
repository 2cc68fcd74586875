"""A Python function as a source. NumPy samples it, and the GPU does the rest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Floats, InputError, Volume
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.volume import VolumeSource

_SLAB = 1 << 21  # samples a call, which bounds the function's own temporaries


class FunctionSource(VolumeSource):
    def __init__(self, function: Callable[..., Any], options: SourceOptions) -> None:
        low, high = options.corners()
        grid = options.grid(low, high)
        values = self._values = _Values(function, list(map(np.linspace, low, high, grid.shape)))
        super().__init__(values.name, Volume(values, affine=grid.affine), stored=values.dtype)
        self.has_resolution = self.calls_back = True

    def default_level(self) -> float:
        return 0.5 if self._values.is_mask() else 0.0

    def default_inside(self) -> str:
        return "above" if self._values.is_mask() else "below"


class _Values:
    """A function on a grid, as a lazy array."""

    dtype = np.dtype(np.float64)

    def __init__(self, function: Callable[..., Any], axes: list[Floats]) -> None:
        self.name = getattr(function, "__name__", "function").strip("<>")
        self.shape = tuple(map(len, axes))
        self._function, self._axes = function, axes
        self._kind = ""  # of what it last returned

    def is_mask(self) -> bool:
        if not self._kind:
            self[:2, :2, :2]
        return self._kind == "b"

    def __getitem__(self, part: tuple[slice, ...]) -> Array:
        x, y, z = (axis[cut] for axis, cut in zip(self._axes, part, strict=True))
        values = np.empty((len(x), len(y), len(z)))
        thickness = max(1, _SLAB // (len(y) * len(z)))
        for start in range(0, len(x), thickness):
            some = slice(start, start + thickness)
            values[some] = slab = self._call(*np.meshgrid(x[some], y, z, indexing="ij"))
            self._kind = slab.dtype.kind
        return values

    def _call(self, x: Array, y: Array, z: Array) -> Array:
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
