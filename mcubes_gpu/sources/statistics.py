"""The range and the histogram of the samples, worked out on the GPU."""

import math
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.sources.texture import VolumeTexture
from mcubes_gpu.sources.threshold import sign_bits, value_of_key

_EMPTY = np.array([2**32 - 1, 0, *[0] * 256], np.uint32)  # as in shaders/sources/statistics.glsl
STATISTICS_BYTES = _EMPTY.nbytes


class Histogram(NamedTuple):
    """Counts in equal bins from `low` to `high`, which are NaN if no sample is finite."""

    low: float
    high: float
    counts: NDArray[np.uint32]

    @classmethod
    def read(cls, buffer: moderngl.Buffer, dtype: np.dtype[Any]) -> "Histogram":
        """What `measure` wrote, in stored values."""
        words = np.frombuffer(buffer.read(STATISTICS_BYTES), np.uint32)
        least, greatest = map(int, words[:2])
        if least > greatest:
            return cls(math.nan, math.nan, words[2:])
        return cls(value_of_key(dtype, least), value_of_key(dtype, greatest), words[2:])


def measure(samples: VolumeTexture, buffer: moderngl.Buffer, **limits: int) -> None:
    """Run the passes named, `range` and then `histogram`, each over about that many samples."""
    buffer.write(_EMPTY)
    known = {**samples.inputs, "sign_bits": sign_bits(samples.dtype), "Statistics": buffer}
    for name, count in limits.items():
        stride = max(1, math.prod(samples.shape) // count)
        while math.gcd(stride, samples.shape[1]) > 1:  # so that no column of rows is favoured
            stride += 1
        program = samples.device.program(f"sources/{name}.comp.glsl", defines=samples.defines)
        rows = -(-math.prod(samples.shape[:2]) // stride)
        samples.device.run(program, rows, {**known, "row_stride": min(stride, 2**31)})


def stored_range(samples: VolumeTexture) -> tuple[float, float]:
    """The least and the greatest finite sample. This waits for the GPU."""
    with samples.device.arena() as arena:
        buffer = arena.buffer(STATISTICS_BYTES)
        measure(samples, buffer, range=math.prod(samples.shape))
        return Histogram.read(buffer, samples.dtype)[:2]
