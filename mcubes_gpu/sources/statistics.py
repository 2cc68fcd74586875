"""The range and the histogram of the samples on the GPU. Both wait for it, so ask seldom."""

import math

import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.program import Inputs
from mcubes_gpu.sources.samples import Samples
from mcubes_gpu.sources.threshold import FLOAT_SCALE, lowest_value, sign_bits, value_of_key

BINS = 256  # as in shaders/sources/histogram.comp.glsl
_MOST_ROWS = 1 << 13  # enough to show a histogram's shape


def stored_range(device: Device, samples: Samples) -> tuple[float, float]:
    """The least and the greatest finite sample, or NaN if there is none."""
    rows = math.prod(samples.shape[:2])
    low, high = _run(device, "range", samples, rows, {}, np.array([2**32 - 1, 0], np.uint32))
    if low > high:
        return math.nan, math.nan
    return value_of_key(samples.dtype, int(low)), value_of_key(samples.dtype, int(high))


def histogram(device: Device, samples: Samples, low: float, high: float) -> NDArray[np.uint32]:
    """Counts of stored values in equal bins from `low` to `high`, over evenly chosen rows."""
    rows = math.prod(samples.shape[:2])
    stride = max(1, rows // _MOST_ROWS)
    while math.gcd(stride, samples.shape[1]) > 1:  # so that no column of rows is favoured
        stride += 1
    scale = FLOAT_SCALE if samples.dtype.kind == "f" else 1
    ends = [(end - lowest_value(samples.dtype)) * scale for end in (low, high)]
    inputs = {"ends": ends, "row_stride": stride}
    return _run(device, "histogram", samples, -(-rows // stride), inputs, np.zeros(BINS, np.uint32))


def _run(
    device: Device,
    name: str,
    samples: Samples,
    rows: int,
    inputs: Inputs,
    start: NDArray[np.uint32],
) -> NDArray[np.uint32]:
    program = device.program(f"sources/{name}.comp.glsl", defines=samples.defines)
    with device.arena() as arena:
        result = arena.buffer(start.nbytes)
        result.write(start)
        known = {**samples.inputs, "sign_bits": sign_bits(samples.dtype)}
        device.run(program, rows, {**known, **inputs, "Result": result})
        return np.frombuffer(result.read(start.nbytes), np.uint32)
