"""A Gaussian blur whose cost does not grow with sigma, as a scan along the rows of each axis.

It follows Deriche, "Recursively implementing the Gaussian and its derivatives" (1993): two damped
waves match half of a Gaussian, and a damped wave is a running average. His waves dip below zero,
which makes a false surface beside a tall step. Ours are a least-squares fit that stays positive.

Such a filter remembers its whole row, so no two bricks would agree on a sample. Here it starts
afresh for each run of the row, a fixed lead before it, and the runs are laid out on the whole grid.
That gives it a finite reach, of two runs.
"""

import functools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mcubes_gpu.core import SHADERS
from mcubes_gpu.gl import Code, Inputs
from mcubes_gpu.parallel.scan import scan_texture

if TYPE_CHECKING:
    from mcubes_gpu.samples.texture import VolumeTexture

_RATES = np.array([-1.6807 + 0.0619j, -1.6742 + 1.4765j])  # of decay, per sigma of distance
_AMPLITUDES = np.array([2.3999 + 0.5585j, -1.3999 - 1.0361j])
_LEAD = 5  # sigmas of warm-up, after which the start affects only 1 part in 6,000


def blur_reach(sigma: float) -> int:
    """Return how many samples away, along an axis, a sample still affects the result."""
    return 2 * _run(sigma)


def gaussian_blur(
    scratch: "VolumeTexture", samples: "VolumeTexture", sigmas: Sequence[float]
) -> None:
    """Blur `scratch` into `samples`, overwriting both. They are float32, and hold the same box."""
    device, source, target = samples.device, scratch.texture, samples.texture
    for axis, (sigma, extent) in enumerate(zip(sigmas[::-1], samples.box[::-1], strict=True)):
        run, per_texel = _run(sigma), 4 if axis == 0 else 1
        inputs = {
            **_coefficients(sigma),
            "mc_size": samples.texels,
            "mc_length": len(extent),
            "mc_period": run // per_texel,
            "mc_lead": run // per_texel,
        }
        scan = functools.partial(scan_texture, phase=extent.start % run // per_texel)
        scan(device, _step(), source, target, axis, inputs, backwards=False)
        scan(device, _step(), source, target, axis, inputs, backwards=True, adding=True)
        source, target = target, source


def _run(sigma: float) -> int:
    return 4 * max(1, math.ceil(_LEAD * sigma / 4))


def _coefficients(sigma: float) -> Inputs:
    poles = np.exp(_RATES / max(sigma, 0.01))
    sums = _AMPLITUDES / (1 - poles)
    weights = sums / (2 * sums - _AMPLITUDES).real.sum()
    return {"poles": poles.view(float), "weights": weights.conj().view(float)}


@functools.cache
def _step() -> Code:
    return Code.read(SHADERS / "samples" / "gaussian.glsl")
