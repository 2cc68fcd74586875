"""An offscreen framebuffer that can be read as a picture, or copied to the screen."""

import moderngl
from PIL import Image

from mcubes_gpu.core import InputError, dimensions
from mcubes_gpu.gl import Device, Releasable

BACKGROUND = (0.10, 0.11, 0.135)
_MULTISAMPLES = 4


class Target(Releasable):
    def __init__(
        self,
        device: Device,
        size: tuple[int, int],
        multisampled: bool = False,
        transparent: bool = False,
    ) -> None:
        side = device.capabilities.texture_side
        if not 0 < min(size) <= max(size) <= side:
            raise InputError(f"A picture may be 1 to {side} pixels a side, not {dimensions(size)}.")
        self.size, self._transparent, self._errors = size, transparent, device.errors
        ctx = self._ctx = device.ctx
        samples = min(_MULTISAMPLES, device.capabilities.multisamples) if multisampled else 0
        colour, depth = (
            ctx.renderbuffer(size, samples=samples),
            ctx.depth_renderbuffer(size, samples=samples),
        )
        resolved = ctx.renderbuffer(size) if samples else colour
        self._parts: list[moderngl.Renderbuffer | moderngl.Framebuffer] = [colour, depth, resolved]
        self._multisampled = bool(samples)
        try:
            self._drawn, self._resolved = ctx.framebuffer(colour, depth), ctx.framebuffer(resolved)
        except moderngl.Error as error:
            self.release()
            raise InputError(f"The device cannot hold a {dimensions(size)} picture.") from error
        self._parts += [self._drawn, self._resolved]
        self._stale = False

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1]

    def begin(self) -> None:
        """Bind and clear."""
        self.resume()
        self._drawn.clear(color=(0, 0, 0, 0) if self._transparent else (*BACKGROUND, 1))

    def resume(self) -> None:
        """Bind, to draw more."""
        self._drawn.use()
        self._stale = self._multisampled

    def copy_to(self, screen: moderngl.Framebuffer) -> None:
        """Into its lower left corner."""
        self._blit(screen, self._finished())

    def image(self) -> Image.Image:
        with self._errors.checked():
            pixels = self._finished().read(components=4 if self._transparent else 3)
        if not self._transparent:
            return Image.frombytes("RGB", self.size, pixels, "raw", "RGB", 0, -1)
        # Averaging samples over a clear background premultiplies them, which "RGBa" undoes.
        return Image.frombytes("RGBA", self.size, pixels, "raw", "RGBa", 0, -1)

    def release(self) -> None:
        if self._ctx.fbo in self._parts:  # moderngl would go on binding it, which is an error
            self._ctx.detect_framebuffer(0).use()
        while self._parts:
            self._parts.pop().release()

    def _blit(self, target: moderngl.Framebuffer, source: moderngl.Framebuffer) -> None:
        """moderngl ends by naming a window's GL_BACK where OpenGL 4.1 may flag it, harmlessly."""
        self._errors.check()
        self._ctx.copy_framebuffer(target, source)
        self._errors.forget()

    def _finished(self) -> moderngl.Framebuffer:
        if self._stale:
            self._blit(self._resolved, self._drawn)
            self._stale = False
        return self._resolved
