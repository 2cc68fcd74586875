"""A Gaussian blur whose cost does not grow with sigma, as a scan along the rows of each axis.

It follows Deriche, "Recursively implementing the Gaussian and its derivatives" (1993): two damped
waves come within a thousandth of a Gaussian's half, and a damped wave is a running average.

Such a filter remembers its whole row, so no two bricks would agree on a sample. Here it starts
afresh for each run of the row, a fixed lead before it, and the runs are laid out on the whole grid.
That gives it a finite reach, of two runs.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcubes_gpu.core import SHADERS
from mcubes_gpu.core.box import Sides
from mcubes_gpu.gl import Code, Inputs
from mcubes_gpu.parallel.scan import scan_texture
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import Settings
from mcubes_gpu.sources.wrapper import Wrapper

_RATES = np.array([-1.783 + 0.6318j, -1.723 + 1.997j])  # for each sigma of distance
_AMPLITUDES = np.array([1.68 - 3.735j, -0.6803 + 0.2598j])
_LEAD = 5  # sigmas, after which the start is forgotten to 1 part in 5,000


@dataclass(eq=False)
class Blurred(Wrapper):
    sigmas: Sequence[float]  # in samples, along each axis
    dtype, has_field = np.dtype(np.float32), False

    def __post_init__(self) -> None:
        pairs = zip(self.inner.halo, self.sigmas, strict=True)
        self.halo = tuple(halo + blur_reach(sigma) for halo, sigma in pairs)
        self.textures = self.inner.textures + 1

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        with samples.device.arena() as arena:
            scratch = VolumeTexture(samples.device, arena, self, samples.box, samples.temporary)
            self.inner.fill(scratch, settings)
            _blur(scratch, samples, self.sigmas)

    def thinned(self, steps: Sides) -> Source:
        return Blurred(self.inner.thinned(steps), np.divide(self.sigmas, steps).tolist())


def blur_reach(sigma: float) -> int:
    """How many samples away, along an axis, a sample can still count."""
    return 2 * _run(sigma)


def _blur(scratch: VolumeTexture, samples: VolumeTexture, sigmas: Sequence[float]) -> None:
    """From `scratch`, which is spoilt, into `samples`. Both are float32, and hold the same box."""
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
