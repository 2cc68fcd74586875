"""Samples on a plane, as a 2D texture. Each pixel of a slice then needs only a few fetches."""

from collections.abc import Hashable

import moderngl
import numpy as np

from mcubes_gpu.core import InputError
from mcubes_gpu.core.box import shape_of
from mcubes_gpu.gl import Device, Releasable
from mcubes_gpu.parallel.sparse import as_texels
from mcubes_gpu.samples.missing import NO_GAPS
from mcubes_gpu.samples.sampled_grid import depends_on_level
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture, texel_counts
from mcubes_gpu.samples.threshold import Encoding, key_flips
from mcubes_gpu.sources.base import Source

from .cuts import Cut

_SHADERS = ("rendering/screen.vert.glsl", "rendering/section.frag.glsl")


class Section(Releasable):
    """A texture that is resampled only when its cut or its samples change."""

    def __init__(self, device: Device) -> None:
        self._device, self.arena = device, device.arena()
        self._contents: Hashable = None
        self._encoding, self._dtype, self._gaps = Encoding(), np.dtype(np.float32), NO_GAPS
        self.texture: moderngl.Texture

    def follow(self, cut: Cut, samples: VolumeTexture, settings: Settings, nearest: bool) -> None:
        """Take the values from the texture of a live surface."""
        samples.refresh(settings)
        if (wanted := (cut, samples, samples.contents, nearest)) != self._contents:
            self._resample(cut, samples, settings, nearest)
            self._contents = wanted

    def fill(self, cut: Cut, source: Source, settings: Settings, nearest: bool) -> None:
        """Take the values from a source, of which only the samples around the plane are made."""
        moment = settings.time if source.animated else None
        level = settings.level if depends_on_level(source) else None
        failures = self._device.errors.failures
        if (wanted := (cut, source, moment, level, settings.params, failures)) != self._contents:
            most = self._device.capabilities.texture_3d_side
            if max(texel_counts(shape_of(cut.box), source.dtype)) > most:
                raise InputError(
                    f"A slice may be {most:,} samples long, and the grid is {cut.grid}. "
                    f"Give --crop, or a lower --resolution."
                )
            with self._device.arena() as arena:
                (samples := VolumeTexture(self._device, arena, source, cut.box)).refresh(settings)
                self._resample(cut, samples, settings, nearest)
            self._contents = wanted

    def stored(self, real: float) -> float:
        """Convert a real value to the texture's scale."""
        return self._encoding.in_shaders(self._dtype, real)

    def level_of(self, settings: Settings) -> tuple[float, int, bool, bool]:
        """Describe a surface as `level` in slice.frag.glsl does."""
        level, is_above = settings.level, settings.inside == "above"
        side = 1 if is_above == (self._encoding.scale > 0) else -1
        return self.stored(level), side, is_above, self._gaps.include(level)

    def release(self) -> None:
        self.arena.release()
        self._contents = None

    def _resample(
        self, cut: Cut, samples: VolumeTexture, settings: Settings, nearest: bool
    ) -> None:
        self.release()
        self.texture = self.arena.image(cut.size, 1, "f4")
        self._encoding, self._dtype = samples.encoding(settings), samples.dtype
        self._gaps = samples.gap_levels
        device, is_uneven = self._device, cut.grid.layers is not None
        defines = {**samples.defines, "UNEVEN": int(is_uneven), "NEAREST": int(nearest)}
        with device.arena() as arena:
            inputs = {**samples.inputs, "key_flips": key_flips(samples.dtype)}
            if is_uneven:
                indices = arena.array_of(as_texels(cut.indices[:, ::-1]))
                inputs |= {"indices": indices, "width": cut.size[0]}
            else:
                inputs["to_indices"] = cut.to_indices[:, ::-1]
            program = device.program(*_SHADERS, defines=defines)
            program.bind(inputs)
            with device.canvas.into(self.texture, {}):
                program.no_attributes.render(moderngl.TRIANGLES, 3)
