"""The 3D texture that holds a source's samples. Any number of levels can share one.

The texture's x is the array's last axis, so an array in C order is uploaded as it is. Each texel
packs 16 bytes of samples, which makes classification four to sixteen times cheaper in fetches.
"""

import math
from collections.abc import Hashable
from typing import Any

import moderngl
import numpy as np

from mcubes_gpu.core import Array, Box
from mcubes_gpu.core.box import shape_of
from mcubes_gpu.gl import Arena, Defines, Device, Inputs, Replay
from mcubes_gpu.samples.blur import gaussian_blur
from mcubes_gpu.samples.missing import NO_GAPS
from mcubes_gpu.samples.nodes import Nodes
from mcubes_gpu.samples.sampled_grid import SampledGrid
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.threshold import Encoding
from mcubes_gpu.samples.upload import TEXEL_BYTES, Convert, upload

_BRICK_SLACK = 3  # texels: the first brick along an axis has no halo before it


def texel_counts(shape: tuple[int, int, int], dtype: np.dtype[Any]) -> tuple[int, int, int]:
    return -(-shape[2] * dtype.itemsize // TEXEL_BYTES), shape[1], shape[0]


class VolumeTexture:
    """A box of a source's samples, as 8- or 16-bit integers or as float32.

    A `temporary` texture may be larger than its `texels`, so that each brick can take over the
    last one's memory although they differ a little in size.
    """

    def __init__(
        self, device: Device, arena: Arena, source: SampledGrid, box: Box, temporary: bool = False
    ) -> None:
        shape, dtype = shape_of(box), source.dtype
        self.device, self.arena, self.source, self.box = device, arena, source, box
        self.shape, self.dtype = shape, dtype
        self.texels, self.temporary = texel_counts(shape, dtype), temporary
        slack = 0 if shape == source.grid.shape else _BRICK_SLACK
        self.texture = (
            arena.volume_with_room(self.texels, slack) if temporary else arena.volume(self.texels)
        )
        self.nodes: Nodes | None = None  # set when only a narrow band of samples is written
        self.contents: Hashable = None  # a key that changes whenever the samples do
        self.filling = Replay(device)  # the passes that last filled it, ready to run again
        self.resources: Inputs | None = None  # what the source has uploaded to `arena`, to fill it
        self.is_unchecked = False  # whether `fill` put off a check that would wait for the GPU
        self.gap_levels = NO_GAPS  # the source's, if any of these samples is missing
        self.exponent = 0  # extreme values are stored divided by this power of two
        self._generation = 0
        self._spare_texel: moderngl.Buffer | None = None  # made by the first upload
        self.inputs: Inputs = {
            "samples": self.texture,
            "sample_counts": shape[::-1],
            "texture_start": [r.start for r in box[::-1]],
        }

    @property
    def defines(self) -> Defines:
        band = {} if self.nodes is None else {"NARROW_BAND": 1}
        return {"SAMPLE_BITS": 8 * self.dtype.itemsize, **band}

    def refresh(self, settings: Settings) -> None:
        """Have the source fill the texture, unless it holds the samples for these settings."""
        if self.is_unchecked and self.device.submitter.may_wait:
            self.invalidate()
        source = self.source
        time = settings.time if source.animated else None
        level = settings.level if source.skips_samples else None
        generation = (self._generation, self.device.errors.failures)
        wanted = (generation, time, level, *settings.params.items(), source.encoding(settings))
        if wanted != self.contents:
            self.contents = None  # in case filling fails halfway
            self.gap_levels, self.exponent = NO_GAPS, 0
            if source.blur:
                self._fill_blurred(settings)
            else:
                source.fill(self, settings)
            self.contents = wanted

    def encoding(self, settings: Settings) -> Encoding:
        """Return the real values that the samples stand for, once filled for `settings`."""
        encoding = self.source.encoding(settings)
        return encoding._replace(scale=math.ldexp(encoding.scale, self.exponent))

    def invalidate(self) -> None:
        """Make the next refresh fill the texture, and so every later stage run again."""
        self._generation += 1

    def upload(self, data: Array, convert: Convert | None = None) -> bool:
        """Write an array of any layout, and say whether any sample is NaN.

        `convert(out, slab)` takes the place of a plain cast.
        """
        if self._spare_texel is None:
            self._spare_texel = self.arena.buffer(TEXEL_BYTES)
        else:  # zink lets an upload overtake a draw, unless a copy comes between
            self.texture.write(self._spare_texel, viewport=(1, 1, 1))
        has_missing = upload(self.device, self.texture, self.dtype, data, convert)
        self.device.submitter.uploaded(was_idle=self.temporary)  # the last brick ended with a read
        return has_missing

    def _fill_blurred(self, settings: Settings) -> None:
        with self.device.arena() as arena:
            scratch = VolumeTexture(self.device, arena, self.source, self.box, self.temporary)
            self.source.fill(scratch, settings)
            gaussian_blur(scratch, self, self.source.blur)
            self.is_unchecked, self.gap_levels = scratch.is_unchecked, scratch.gap_levels
            self.exponent = scratch.exponent
