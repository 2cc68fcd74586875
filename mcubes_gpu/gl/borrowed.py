"""Reading a caller's texture."""

import contextlib
from collections.abc import Iterator
from typing import Any

import moderngl

from mcubes_gpu.core import InputError
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.program import SCRATCH_UNIT


@contextlib.contextmanager
def as_stored(device: Device, texture: moderngl.Texture3D) -> Iterator[moderngl.Sampler]:
    """Yield a sampler that reads the texture as stored, whatever its filter and swizzle.

    A texture reads as zero if its filter interpolates integers or needs missing mipmaps.
    """
    device.errors.check()
    texture.use(SCRATCH_UNIT)
    if device.errors.flags() or device.gl.volume_size() != texture.size:
        raise InputError("The texture belongs to another context than the current one.")
    device.submitter.uploaded()
    sampler: Any = device.ctx.sampler(filter=(moderngl.NEAREST, moderngl.NEAREST))
    sampler.texture = texture
    if (swizzle := texture.swizzle)[0] != "R":
        texture.swizzle = "RGBA"
    try:
        yield sampler
    finally:
        sampler.release()
        if swizzle[0] != "R":
            texture.swizzle = swizzle
