"""The range of a source's values, brick by brick."""

import functools
from collections.abc import Callable

import numpy as np

from mcubes_gpu.core.box import Box
from mcubes_gpu.core.progress import track
from mcubes_gpu.gl.device import Device
from mcubes_gpu.marching_cubes.classifier import window
from mcubes_gpu.meshing.plan import Plan
from mcubes_gpu.sources import levels as values
from mcubes_gpu.sources.statistics import stored_range
from mcubes_gpu.sources.texture import VolumeTexture
from mcubes_gpu.sources.volume import VolumeSource


def value_range(open_device: Callable[[], Device], plan: Plan) -> tuple[float, float]:
    """The least and the greatest finite value before any blur, or NaN if there is none."""
    source = plan.source
    if isinstance(source, VolumeSource):
        return values.value_range(source.volume)
    device = open_device()

    def measure(brick: Box) -> tuple[float, float]:
        with device.arena() as arena:
            samples = VolumeTexture(arena, window(source, brick), source.dtype)
            source.fill(device, samples, plan.settings)
            return stored_range(device, samples)

    ends = [device.call(functools.partial(measure, b)) for b in track(plan.bricks, "Measuring")]
    low, high = (float(pick.reduce(ends, axis=None)) for pick in (np.fmin, np.fmax))
    return source.real_value(low, plan.settings), source.real_value(high, plan.settings)
