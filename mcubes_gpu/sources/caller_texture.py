"""A caller's own 3D texture as a source. A pass copies it, so no sample leaves the GPU."""

import math

import moderngl
import numpy as np

from mcubes_gpu.core import InputError, clamp32, dimensions
from mcubes_gpu.geometry import Grid
from mcubes_gpu.gl import Defines, Inputs, Pass, as_stored, in_use
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.samples.threshold import Encoding
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.options import SourceOptions

_SAMPLERS = {"u": "usampler3D", "i": "isampler3D"}  # by the first letter of moderngl's dtype
_EXACT_SPAN = 1 << 23  # float32 holds every integer within twice this
_PACKED = ("u1", "i1", "u2", "i2")


def checked_texture(given: object, ctx: moderngl.Context | None) -> moderngl.Texture3D:
    if not isinstance(given, moderngl.Texture3D):
        raise InputError(f"A moderngl {type(given).__name__} is not a source. A Texture3D is.")
    _check_in_use(given)
    if ctx is None:
        raise InputError(
            "A texture can be read only in its own context. Give it to Isosurface or to extract, "
            "and use the mesh that they give."
        )
    if given.ctx is not ctx:
        raise InputError("The texture belongs to another context than ctx. Make it with that one.")
    if given.components != 1:
        raise InputError(f"The texture has {given.components} channels, and a source must have 1.")
    if min(given.size) < 2:
        raise InputError(f"The texture is {dimensions(given.size)}, and needs 2 texels a side.")
    return given


class TextureSource(Source):
    """A caller's texture, or with a label, the mask of that label in it."""

    def __init__(self, texture: moderngl.Texture3D, options: SourceOptions) -> None:
        if options.resolution is not None:
            raise InputError("A texture's size is its resolution: leave that out.")
        # Its axes are "zyx", since transposing it would take longer than all the other stages.
        width, height, depth = texture.size
        affine = Grid.spanning(*options.corners(), texture.size).affine[:, [2, 1, 0, 3]]
        super().__init__("the texture", Grid((depth, height, width), affine))
        self._texture, self._label = texture, options.label
        self._holds_integers = texture.dtype[0] in _SAMPLERS
        if self._label is not None:
            self.dtype = np.dtype(np.uint8)
        elif texture.dtype in _PACKED:
            self.dtype = np.dtype(texture.dtype)
        self._is_wide = self._holds_integers and self.dtype.kind == "f"

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        _check_in_use(texture := self._texture)
        defines: Defines = {
            "SAMPLER": _SAMPLERS.get(texture.dtype[0], "sampler3D"),
            "INTEGERS": int(self._holds_integers),
            "SAMPLE_BITS": 8 * samples.dtype.itemsize,
            "MASK": int(self._label is not None),
        }
        origin = self.encoding(settings).origin if self._label is None else self._label
        with as_stored(samples.device, texture) as given:
            inputs = {**samples.inputs, **self._origin(origin), "given": given}
            code = Pass("sources/copy_texture.pass.glsl", defines)
            samples.device.run(code, samples.texels, inputs, {"texel": samples.texture})

    def encoding(self, settings: Settings) -> Encoding:
        """Store 32-bit integers relative to a round number near the level, where they are exact."""
        origin = round(settings.level / _EXACT_SPAN) * _EXACT_SPAN
        return Encoding(origin=origin if self._is_wide else 0)

    def default_level(self) -> float:
        if self._label is None:
            raise InputError("A texture needs a level: its samples are not read back to find one.")
        return 0.5

    def default_inside(self) -> str:
        return "above"

    def _origin(self, origin: float) -> Inputs:
        if not self._holds_integers:
            return {"origin_rest": clamp32(origin)}
        sign_bit = 2**31 if self._texture.dtype[0] == "i" else 0
        key = min(max(math.floor(origin) + sign_bit, 0), 2**32 - 1)
        rest = clamp32(origin - (key - sign_bit))
        return {"sign_bit": sign_bit, "origin_key": key, "origin_rest": rest}


def _check_in_use(texture: moderngl.Texture3D) -> None:
    if not in_use(texture, moderngl.Texture3D):
        raise InputError("The texture has been released.")
