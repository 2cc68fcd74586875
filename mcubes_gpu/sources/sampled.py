"""A volume as a source.

8- and 16-bit integers and float32 go to the GPU as they are. Wider values would lose digits as
float32, so they go as their difference from the level, whose sign is exact and whose digits are
those that matter. A new level then takes a new upload.
"""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.geometry.values import default_level, value_range
from mcubes_gpu.geometry.volume import Volume, grid_of
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings
from mcubes_gpu.sources.samples import Samples
from mcubes_gpu.sources.threshold import threshold

_FLOAT32 = np.finfo(np.float32)


class Sampled(Source):
    default_inside = "above"

    def __init__(self, name: str, volume: Volume, label: float | None = None) -> None:
        self.given = volume
        self._default_level = None if label is None else 0.5
        volume = volume if label is None else _labelled(volume, label)
        self.name, self.volume, self.grid = name, volume, grid_of(volume)
        self.space, self.unit = volume.space, volume.unit
        exact = _exact_type(volume.data)
        self._wide = exact is None
        self.dtype = np.dtype(np.float32) if exact is None else exact

    def default_level(self) -> float:
        if self._default_level is None:
            self._default_level = default_level(self.volume)
        return self._default_level

    def value_range(self, device: Device, samples: Samples) -> tuple[float, float]:
        return value_range(self.given)

    def real_value(self, stored: float, settings: Settings) -> float:
        if self._wide:
            return stored + settings.level
        return stored * self.volume.scale + self.volume.offset

    def depends_on(self, settings: Settings) -> Hashable:
        return settings.level if self._wide else None

    def fill(self, device: Device, samples: Samples, settings: Settings) -> None:
        if self._wide:
            upload_differences(samples, self.volume, settings.level)
        else:
            samples.upload(self.volume.data)

    def threshold(self, settings: Settings) -> Inputs:
        if self._wide:
            return threshold(self.dtype, 0.0, settings.inside)
        volume = self.volume
        return threshold(self.dtype, settings.level, settings.inside, volume.scale, volume.offset)


def _labelled(volume: Volume, label: float) -> Volume:
    """The mask `data == label`, in real values, in the same place."""
    scaled = (volume.scale, volume.offset) != (1, 0)
    values = volume.data * float(volume.scale) + volume.offset if scaled else volume.data
    with np.errstate(over="ignore"):
        mask = (values == label).view(np.uint8)
    result = Volume(mask, affine=volume.affine, space=volume.space, unit=volume.unit)
    result._slice_shifts = volume._slice_shifts
    return result


def _exact_type(data: NDArray[Any]) -> np.dtype[Any] | None:
    """A type that the GPU reads and that holds every value of `data`, if there is one."""
    if data.dtype == bool:
        return np.dtype(np.uint8)
    if data.dtype.kind == "f":
        return np.dtype(np.float32) if data.itemsize <= 4 else None
    if data.itemsize <= 2:
        return data.dtype.newbyteorder("=")
    return np.dtype(np.float32) if max(-int(data.min()), int(data.max())) <= 2**24 else None


def upload_differences(samples: Samples, volume: Volume, level: float) -> None:
    """Upload `value - level`, times a power of two if float32's range calls for one."""
    plain_float = volume.data.dtype.kind == "f" and (volume.scale, volume.offset) == (1, 0)

    def subtract(out: NDArray[Any], slab: NDArray[Any]) -> None:
        if plain_float:
            np.subtract(slab, level, out=out, casting="same_kind")
        else:
            out[...] = _difference(volume, slab, level)

    try:
        with np.errstate(over="raise", under="raise", invalid="ignore"):
            samples.upload(volume.data, subtract)
        return
    except FloatingPointError:
        pass

    with np.errstate(all="ignore"):
        exponent = _exponent_at_surface(volume, level)

        def rescale(out: NDArray[Any], slab: NDArray[Any]) -> None:
            difference = _difference(volume, slab, level)
            size = np.clip(np.ldexp(np.abs(difference), -exponent), _FLOAT32.tiny, _FLOAT32.max)
            out[...] = np.where(np.isinf(difference), difference, np.sign(difference) * size)

        samples.upload(volume.data, rescale)


def _exponent_at_surface(volume: Volume, level: float) -> int:
    """The typical power of two of the steps across the surface: all else needs only its sign."""
    exponents = []
    previous = _difference(volume, volume.data[0], level)
    for plane in volume.data:
        here = _difference(volume, plane, level)
        for a, b in ((previous, here), (here[1:], here[:-1]), (here[:, 1:], here[:, :-1])):
            steps = np.maximum(abs(a), abs(b))[(a < 0) != (b < 0)]
            exponents.append(np.frexp(steps[np.isfinite(steps)])[1])
        previous = here
    found = np.concatenate(exponents)
    return int(np.median(found)) if len(found) else 0


def _difference(volume: Volume, stored: NDArray[Any], level: float) -> NDArray[Any]:
    if (volume.scale, volume.offset) != (1, 0):
        result = stored * float(volume.scale) + volume.offset - level
    elif stored.dtype.kind == "f" or stored.itemsize < 8:
        result = stored - float(level)
    else:  # float64 has too few digits for 64-bit integers, but enough for each half
        whole = math.floor(level)
        upper = (stored >> 32) - float(whole >> 32)
        result = upper * 2.0**32 + ((stored & 0xFFFFFFFF) - float(whole & 0xFFFFFFFF))
        result -= level - whole
    return np.asarray(result)
