"""The range and the histogram of the samples, computed on the GPU."""

import math
from collections.abc import Callable
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.gl import Arena, Inputs, Outputs, Pass, Tally
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.samples.threshold import key_flips, value_of_key

_BINS = 256
_MERGED = 256  # ranges merged per invocation


class Histogram(NamedTuple):
    """Counts in equal bins from `low` to `high`, which are NaN if no sample is finite."""

    low: float
    high: float
    counts: NDArray[np.uint32]


def measure(
    samples: VolumeTexture, arena: Arena, ranged: int, binned: int
) -> Callable[[], Histogram]:
    """Find the range of about `ranged` samples, then a histogram of about `binned` samples.

    Return a function that reads the result, in stored values. Call it before releasing `arena`.
    """
    device, ends, tally = samples.device, arena.buffer(8), Tally(arena.buffer(4 * _BINS), _BINS)
    whole, (rows, inputs) = _range(samples, arena, ranged, ends), _rows(samples, binned)
    code = Pass("samples/histogram.pass.glsl", {**samples.defines, "BINS": _BINS})
    device.run(code, (samples.shape[2], rows, 1), {**inputs, "ranges": whole}, {"bin": tally})

    def read() -> Histogram:
        device.read(tally.buffer, counts := np.empty(_BINS, np.uint32))
        return Histogram(*_read_range(samples, ends), counts)

    return read


def stored_range(samples: VolumeTexture) -> tuple[float, float]:
    """Return the least and greatest finite sample. This waits for the GPU."""
    with samples.device.arena() as arena:
        _range(samples, arena, math.prod(samples.shape), ends := arena.buffer(8))
        return _read_range(samples, ends)


def _read_range(samples: VolumeTexture, ends: moderngl.Buffer) -> tuple[float, float]:
    samples.device.read(ends, keys := np.empty(2, np.uint32))
    least, greatest = keys.tolist()
    if least > greatest:
        return math.nan, math.nan
    return value_of_key(samples.dtype, least), value_of_key(samples.dtype, greatest)


def _rows(samples: VolumeTexture, count: int) -> tuple[int, Inputs]:
    """Choose strided rows that hold about `count` samples. Return their number and inputs."""
    stride = max(1, math.prod(samples.shape) // count)
    while math.gcd(stride, samples.shape[1]) > 1:  # a coprime stride visits every y
        stride += 1
    inputs = {"key_flips": key_flips(samples.dtype), "row_stride": min(stride, 2**31)}
    return -(-math.prod(samples.shape[:2]) // stride), {**samples.inputs, **inputs}


def _range(
    samples: VolumeTexture, arena: Arena, count: int, ends: moderngl.Buffer
) -> moderngl.Texture:
    """Reduce to the least and greatest key. Write them to `ends` and to the returned array."""
    length, inputs = _rows(samples, count)
    ranges, run = arena.array(length, components=2), samples.device.run
    run(Pass("samples/range.pass.glsl", samples.defines), length, inputs, {"range": ranges})
    while True:
        inputs, length = {"ranges": ranges, "range_count": length}, -(-length // _MERGED)
        ranges = arena.array(length, components=2)
        outputs: Outputs = {"range": ranges, **({"ends": ends} if length == 1 else {})}
        run(Pass("samples/merge_ranges.pass.glsl", {"MERGED": _MERGED}), length, inputs, outputs)
        if length == 1:
            return ranges
