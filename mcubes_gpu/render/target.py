"""An offscreen framebuffer that can be read as a picture."""

from typing import Self

import moderngl
from PIL import Image

from mcubes_gpu.errors import InputError, dimensions
from mcubes_gpu.gl.device import Device

BACKGROUND = (0.10, 0.11, 0.135)


class Target:
    def __init__(self, device: Device, size: tuple[int, int]) -> None:
        side = device.capabilities.texture_side
        if not 0 < min(size) <= max(size) <= side:
            raise InputError(f"A picture may be 1 to {side} pixels a side, not {dimensions(size)}.")
        self.size = size
        ctx = device.ctx
        self._parts = [ctx.renderbuffer(size), ctx.depth_renderbuffer(size)]
        try:
            self._framebuffer = ctx.framebuffer(self._parts[0], self._parts[1])
        except moderngl.Error as error:
            raise InputError(f"The device cannot hold a {dimensions(size)} picture.") from error

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1]

    def begin(self) -> None:
        """Bind and clear."""
        self._framebuffer.use()
        self._framebuffer.clear(*BACKGROUND, 1.0)

    def picture(self) -> Image.Image:
        return Image.frombytes("RGB", self.size, self._framebuffer.read(), "raw", "RGB", 0, -1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._framebuffer.release()
        for part in self._parts:
            part.release()
