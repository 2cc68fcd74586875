"""A volume that is too large to draw, as every so many of its samples."""

import math

import numpy as np

from mcubes_gpu.core import store
from mcubes_gpu.core.volume import grid_of, with_data
from mcubes_gpu.gl.context import Capabilities
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Options
from mcubes_gpu.sources.texture import texel_counts
from mcubes_gpu.sources.volume import VolumeSource

MAX_DRAWN_BYTES = 1 << 30  # of samples on the device


class Subsampled(VolumeSource):
    def __init__(self, original: VolumeSource, options: Options, steps: tuple[int, ...]) -> None:
        full = original.volume
        data = np.empty(_thinned(full.data.shape, steps), original.dtype_stored)
        for box, block in store.blocks(full.data, "Subsampling"):
            pairs = list(zip(box, steps, strict=True))
            place = tuple(slice(-(-r.start // step), -(-r.stop // step)) for r, step in pairs)
            data[place] = block[tuple(slice(-r.start % step, None, step) for r, step in pairs)]
        volume = with_data(full, data)
        volume.affine = full.affine * (*steps, 1)
        if (shifts := grid_of(full).slice_shifts) is not None:
            volume._slice_shifts = shifts[:: steps[2]] / steps
        super().__init__(original.name, volume, options)
        self.original = original
        self.blur = tuple(sigma / step for sigma, step in zip(original.blur, steps, strict=True))

    def default_level(self) -> float:
        return self.original.default_level()

    @property
    def notice(self) -> str:
        return (
            f"subsampled to {self.grid} from {self.original.grid}; exports are at full resolution"
        )


def drawable(source: Source, options: Options, device: Capabilities) -> Source:
    """`source` itself, or a preview if it is a volume that the device cannot hold."""
    if source.has_resolution or not isinstance(source, VolumeSource):
        return source
    steps, spacing = [1, 1, 1], source.volume.spacing
    while True:
        shape = _thinned(source.grid.shape, tuple(steps))
        texels = texel_counts(shape, source.dtype)[::-1]
        too_long = [axis for axis in range(3) if texels[axis] > device.texture_3d_side]
        held = math.prod(shape) * max(source.dtype.itemsize, source.dtype_stored.itemsize)
        if not too_long and held * (1 + any(source.blur)) <= MAX_DRAWN_BYTES:
            return source if steps == [1, 1, 1] else Subsampled(source, options, tuple(steps))
        choices = too_long or [axis for axis in range(3) if shape[axis] > 3]
        steps[min(choices, key=lambda axis: steps[axis] * spacing[axis])] += 1


def _thinned(shape: tuple[int, ...], steps: tuple[int, ...]) -> tuple[int, int, int]:
    i, j, k = (-(-count // step) for count, step in zip(shape, steps, strict=True))
    return i, j, k
