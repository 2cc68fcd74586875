"""One label of a segmentation, as its mask."""

from dataclasses import dataclass

import numpy as np

from mcubes_gpu.core import Array
from mcubes_gpu.geometry import labels_in, real_values
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.samples.threshold import Encoding
from mcubes_gpu.sources.options import Settings
from mcubes_gpu.sources.volume import VolumeSource
from mcubes_gpu.sources.wrapper import Wrapper


@dataclass(eq=False)
class Labelled(Wrapper):
    inner: VolumeSource
    label: float
    dtype = np.dtype(np.uint8)

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        samples.upload(self.inner.data_in(samples.box), self._mask)

    def encoding(self, settings: Settings) -> Encoding:
        return Encoding()

    def default_level(self) -> float:
        return 0.5

    def _mask(self, out: Array, slab: Array) -> None:
        with np.errstate(over="ignore"):
            volume, is_whole = self.inner.volume, self.label % 1 == 0
            out[...] = (labels_in if is_whole else real_values)(volume, slab) == self.label
