"""The uniforms with which shaders/samples/samples.glsl compares sample keys with a level."""

import bisect
import functools
import struct
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.core import clamp32
from mcubes_gpu.gl import Inputs

FLOAT_SCALE = 0.0625  # as in value_of()
_FLOAT_KEYS = range(0x007FFFFF, 0xFF800001)  # from -inf to inf; NaNs lie beyond both ends


class Encoding(NamedTuple):
    """A stored sample stands for `stored * scale + offset + origin`."""

    scale: float = 1.0
    offset: float = 0.0
    origin: float = 0  # often the level; adding it to `offset` would lose digits

    def real(self, stored: float) -> float:
        return stored * self.scale + self.offset + self.origin

    def in_shaders(self, dtype: np.dtype[Any], real: float) -> float:
        """Convert a real value to the scale of `value_of` in samples.glsl."""
        unsigned = (real - self.origin - self.offset) / self.scale - lowest_value(dtype)
        return clamp32(unsigned * FLOAT_SCALE if dtype.kind == "f" else unsigned)


@functools.lru_cache
def threshold(dtype: np.dtype[Any], encoding: Encoding, level: float, inside: str) -> Inputs:
    """Return the uniforms that tell inside from outside for samples stored as `dtype`.

    The boundary is found by searching the stored values, so rounding cannot move it.
    """
    on_gpu = encoding.in_shaders(dtype, level)
    scale, offset, level = encoding.scale, encoding.offset, level - encoding.origin
    is_float = dtype.kind == "f"
    keys = _FLOAT_KEYS if is_float else range(256**dtype.itemsize)
    rising = scale > 0

    def past_boundary(key: int) -> bool:
        return (value_of_key(dtype, key) * scale + offset >= level) == rising

    stored_level = (level - offset) / scale
    guess = _key_near(dtype, stored_level) - keys.start
    low, high = max(guess - 1, 0), min(guess + 1, len(keys) - 1)
    if past_boundary(keys[low]) or not past_boundary(keys[high]):  # rounding has misled the guess
        low, high = 0, len(keys)
    boundary = bisect.bisect_left(keys, True, low, high, key=past_boundary)
    inside_is_high = (inside == "above") == rising
    chosen = keys[boundary:] if inside_is_high else keys[:boundary]

    unsigned_level = stored_level - lowest_value(dtype)
    coarse = float(np.float32(on_gpu))
    return {
        "inside_keys": (chosen.start, len(chosen)),
        "key_flips": key_flips(dtype),
        "level": (coarse, on_gpu - coarse),
        "level_bits": struct.unpack("<2I", struct.pack("<d", unsigned_level)),
        "outward": -1.0 if inside_is_high else 1.0,
        "level_is_inside": inside == "above",
    }


def lowest_value(dtype: np.dtype[Any]) -> int:
    """Return the bias that shaders subtract from an integer to make it unsigned."""
    return -(1 << 8 * dtype.itemsize - 1) if dtype.kind == "i" else 0


def key_flips(dtype: np.dtype[Any]) -> int:
    return {0: 0, -128: 0x80808080, -32768: 0x80008000}[lowest_value(dtype)]


def _key_near(dtype: np.dtype[Any], value: float) -> int:
    if dtype.kind != "f":
        return int(min(max(value - lowest_value(dtype), 0), 256**dtype.itemsize - 1))
    bits: int = struct.unpack("I", struct.pack("f", clamp32(value)))[0]
    return bits ^ (0xFFFFFFFF if bits >> 31 else 0x80000000)


def value_of_key(dtype: np.dtype[Any], key: int) -> float:
    if dtype.kind != "f":
        return key + lowest_value(dtype)
    bits = key ^ (0x80000000 if key >> 31 else 0xFFFFFFFF)
    value: float = struct.unpack("f", struct.pack("I", bits))[0]
    return value
