"""Subsampling a volume that is too large to draw whole."""

import math
from typing import Any

import numpy as np

from mcubes_gpu.core.box import Sides
from mcubes_gpu.geometry import Volume, with_data
from mcubes_gpu.gl import Capabilities
from mcubes_gpu.samples.texture import texel_counts
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.volume import VolumeSource
from mcubes_gpu.storage import store

MAX_DRAWN_BYTES = 1 << 30  # the GPU memory that a picture's samples may take


def fitted(source: Source, device: Capabilities) -> Source:
    """Return the source itself, or a subsample if it is a volume that the device cannot hold."""
    if not isinstance(source, VolumeSource):
        return source
    steps, spacing = [1, 1, 1], np.linalg.norm(source.grid.axes, axis=0)
    sample_bytes = max(source.dtype.itemsize, source.stored_type.itemsize)
    while True:
        shape = _subsampled_shape(source.grid.shape, tuple(steps))
        texels = texel_counts(shape, source.dtype)[::-1]
        too_long = [axis for axis in range(3) if texels[axis] > device.texture_3d_side]
        size = math.prod(shape) * sample_bytes * (2 if source.blur else 1)
        if not too_long and size <= MAX_DRAWN_BYTES:
            break
        choices = too_long or [axis for axis in range(3) if shape[axis] > 3]
        steps[min(choices, key=lambda axis: steps[axis] * spacing[axis])] += 1
    if max(steps) == 1:
        return source
    return source.subsampled(_every(source.volume, tuple(steps), source.stored_type), tuple(steps))


def full_resolution(source: Source) -> Source:
    return (source.original or source) if isinstance(source, VolumeSource) else source


def subsampling_notice(source: Source) -> str | None:
    if (full := full_resolution(source)) is source:
        return None
    return f"subsampled to {source.grid} from {full.grid}; exports are at full resolution"


def _every(volume: Volume, steps: Sides, dtype: np.dtype[Any]) -> Volume:
    """Keep every so many samples, each at its old place in the world."""
    data = np.empty(_subsampled_shape(volume.data.shape, steps), dtype)
    for box, block in store.blocks(volume.data, "Subsampling"):
        pairs = list(zip(box, steps, strict=True))
        place = tuple(slice(-(-r.start // step), -(-r.stop // step)) for r, step in pairs)
        data[place] = block[tuple(slice(-r.start % step, None, step) for r, step in pairs)]
    result = with_data(volume, data)
    result.affine = volume.affine * (*steps, 1)
    result._layers = volume._layers and volume._layers.every(steps)
    return result


def _subsampled_shape(shape: Sides, steps: Sides) -> tuple[int, int, int]:
    i, j, k = (-(-count // step) for count, step in zip(shape, steps, strict=True))
    return i, j, k
