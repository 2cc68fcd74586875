"""A volume that is too large to draw, as every so many of its samples."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcubes_gpu.core.box import Sides
from mcubes_gpu.geometry import Volume, with_data
from mcubes_gpu.gl import Capabilities
from mcubes_gpu.samples.texture import texel_counts
from mcubes_gpu.sources.base import Range, Source
from mcubes_gpu.sources.wrapper import Wrapper
from mcubes_gpu.storage import store

MAX_DRAWN_BYTES = 1 << 30  # of samples on the device


@dataclass(eq=False)
class Subsampled(Wrapper):
    original: Source

    def default_level(self) -> float:
        return self.original.default_level()

    def mean_and_deviation(self) -> Range:
        return self.original.mean_and_deviation()

    def lobe_level(self) -> float:
        return self.original.lobe_level()


def drawable(source: Source, device: Capabilities) -> Source:
    """`source` itself, or a subsample if it is a volume that the device cannot hold."""
    if source.has_resolution:
        return source
    steps, spacing = [1, 1, 1], np.linalg.norm(source.grid.axes, axis=0)
    sample_bytes = max(source.dtype.itemsize, source.storage.sample_bytes) * source.textures
    while True:
        shape = _thinned(source.grid.shape, tuple(steps))
        texels = texel_counts(shape, source.dtype)[::-1]
        too_long = [axis for axis in range(3) if texels[axis] > device.texture_3d_side]
        if not too_long and math.prod(shape) * sample_bytes <= MAX_DRAWN_BYTES:
            return source if max(steps) == 1 else Subsampled(source.thinned(tuple(steps)), source)
        choices = too_long or [axis for axis in range(3) if shape[axis] > 3]
        steps[min(choices, key=lambda axis: steps[axis] * spacing[axis])] += 1


def notice(source: Source) -> str | None:
    if (original := source.original) is None:
        return None
    return f"subsampled to {source.grid} from {original.grid}; exports are at full resolution"


def every(volume: Volume, steps: Sides, dtype: np.dtype[Any]) -> Volume:
    """Every so many samples, each where it was in the world."""
    data = np.empty(_thinned(volume.data.shape, steps), dtype)
    for box, block in store.blocks(volume.data, "Subsampling"):
        pairs = list(zip(box, steps, strict=True))
        place = tuple(slice(-(-r.start // step), -(-r.stop // step)) for r, step in pairs)
        data[place] = block[tuple(slice(-r.start % step, None, step) for r, step in pairs)]
    result = with_data(volume, data)
    result.affine = volume.affine * (*steps, 1)
    if volume._slice_shifts is not None:
        result._slice_shifts = volume._slice_shifts[:: steps[2]] / steps
    return result


def _thinned(shape: Sides, steps: Sides) -> tuple[int, int, int]:
    i, j, k = (-(-count // step) for count, step in zip(shape, steps, strict=True))
    return i, j, k
