"""Uploads of values that would lose digits as float32.

Each is stored as its difference from the level, which keeps the sign exact and the digits that
matter. A new level therefore needs a new upload.
"""

import math

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.geometry import Volume, is_scaled, real_values
from mcubes_gpu.samples.texture import VolumeTexture

_FLOAT32 = np.finfo(np.float32)


def upload_differences(samples: VolumeTexture, volume: Volume, level: float) -> bool:
    """Upload `value - level`, and say whether any is NaN.

    They are scaled by a power of two if they would not fit float32's range.
    """
    plain_float = volume.data.dtype.kind == "f" and not is_scaled(volume)

    def subtract(out: Array, slab: Array) -> None:
        if plain_float:
            np.subtract(slab, level, out=out, casting="same_kind")
        else:
            out[...] = _difference(volume, slab, level)

    try:
        with np.errstate(over="raise", under="raise", invalid="ignore"):
            return samples.upload(volume.data, subtract)
    except FloatingPointError:
        pass

    with np.errstate(all="ignore"):
        exponent = samples.exponent = _exponent_at_surface(volume, level)

        def rescale(out: Array, slab: Array) -> None:
            difference = _difference(volume, slab, level)
            size = np.clip(np.ldexp(np.abs(difference), -exponent), _FLOAT32.tiny, _FLOAT32.max)
            out[...] = np.where(np.isinf(difference), difference, np.sign(difference) * size)

        return samples.upload(volume.data, rescale)


def _exponent_at_surface(volume: Volume, level: float) -> int:
    """Return the median exponent at crossed edges. Other samples need only their sign.

    If no edge is crossed, return that of the largest finite difference, for slices to show.
    """
    exponents, largest = [], 0.0
    previous = _difference(volume, volume.data[0], level)
    for plane in volume.data:
        here = _difference(volume, plane, level)
        for a, b in ((previous, here), (here[1:], here[:-1]), (here[:, 1:], here[:, :-1])):
            steps = np.maximum(abs(a), abs(b))[(a < 0) != (b < 0)]
            exponents.append(np.frexp(steps[np.isfinite(steps)])[1])
        previous, largest = here, abs(here).max(initial=largest, where=np.isfinite(here))
    found = np.concatenate(exponents)
    return min(int(np.median(found)) if len(found) else math.frexp(largest)[1], 1023)


def _difference(volume: Volume, stored: Array, level: float) -> Array:
    if is_scaled(volume):
        result = real_values(volume, stored) - level
    elif stored.dtype.kind == "f" or stored.itemsize < 8:
        result = stored - float(level)
    else:  # float64 has too few digits for 64-bit integers, but enough for each half
        whole = math.floor(level)
        upper = (stored >> 32) - float(whole >> 32)
        result = upper * 2.0**32 + ((stored & 0xFFFFFFFF) - float(whole & 0xFFFFFFFF))
        result -= level - whole
    return np.asarray(result)
