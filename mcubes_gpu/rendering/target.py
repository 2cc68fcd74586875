"""The textures that a picture is drawn into, to be read as an image or copied to the screen."""

import contextlib
import functools
import math
from collections.abc import Iterator, Sequence

import moderngl
import numpy as np
from PIL import Image

from mcubes_gpu.core import Floats, InputError, dimensions
from mcubes_gpu.geometry import Color
from mcubes_gpu.gl import Device, Releasable
from mcubes_gpu.rendering.style import BACKGROUND

Area = tuple[int, int, int, int]  # left, bottom, width and height

_MAX_TEXELS = 1 << 26  # a larger picture is not supersampled
_UNLIT = 254  # as in shaders/rendering/unlit.glsl


class RenderTarget(Releasable):
    """Offscreen framebuffers. A `supersampled` target has 4 texels a pixel, and ambient occlusion.

    Surfaces are drawn into `opaque`, and the picture ends in `output`. The rest are made on demand.
    """

    def __init__(
        self,
        device: Device,
        size: tuple[int, int],
        supersampled: bool = False,
        transparent: bool = False,
    ) -> None:
        side = device.capabilities.texture_side
        if not 0 < min(size) <= max(size) <= side:
            raise InputError(f"A picture may be 1 to {side} pixels a side, not {dimensions(size)}.")
        self.device, self.size = device, size
        self.supersampled, self._transparent = supersampled, transparent
        has_room = 2 * max(size) <= side and 4 * math.prod(size) <= _MAX_TEXELS
        self.supersampling = 2 if supersampled and has_room else 1
        self.texels = (self.supersampling * size[0], self.supersampling * size[1])
        self.depths = device.ctx.depth_texture(self.texels)
        self.depths.compare_func, self.depths.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
        self._parts: list[moderngl.Texture | moderngl.Framebuffer] = [self.depths]
        self._cells: dict[int, RenderTarget] = {}
        self.contents: object = None  # what a figure has drawn here, and need not draw again
        try:
            self.opaque = self._framebuffer(self.texels, [(4, "f1")], self.depths)
            # `output` has no depth buffer, because moderngl would copy that to the screen too.
            if supersampled:
                self.output = self._framebuffer(size, [(4, "f1")])
            else:
                self.output = device.ctx.framebuffer(self.opaque.color_attachments)
                self._parts.append(self.output)
        except InputError:
            self.release()
            raise

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1]

    @functools.cached_property
    def layers(self) -> moderngl.Framebuffer:
        """The translucent layers of layers.glsl, depth-tested against the opaque surfaces."""
        layers = self._framebuffer(self.texels, [(4, "f4"), (4, "f4"), (2, "f4")], self.depths)
        layers.depth_mask = False
        return layers

    @functools.cached_property
    def crossings(self) -> moderngl.Framebuffer:
        return self._framebuffer(self.texels, [(1, "f4")])

    @functools.cached_property
    def occlusion(self) -> list[moderngl.Framebuffer]:
        """The ambient occlusion before and after its blur."""
        return [self._framebuffer(self.size, [(2, "f4")]) for _ in range(2)]

    def cell(self, number: int, size: tuple[int, int]) -> "RenderTarget":
        """Return a target of the same kind, for one of the pictures that make up a figure."""
        if number in self._cells and self._cells[number].size != size:
            self._cells.pop(number).release()
        if number not in self._cells:
            kind = self.supersampled, self._transparent
            self._cells[number] = RenderTarget(self.device, size, *kind)
        return self._cells[number]

    def is_unlit_at(self, x: float, y: float) -> bool:
        """Say whether the nearest opaque thing is a slice or a line. Pixels count from the top."""
        texel = int(x * self.supersampling), self.texels[1] - 1 - int(y * self.supersampling)
        return self.opaque.read((*texel, 1, 1), components=4)[3] == _UNLIT

    def area_around(self, points: Floats, to_clip: Floats) -> Area:
        """Return the texels that the convex hull of these world points can cover."""
        clipped = points @ to_clip[:3] + to_clip[3]
        if (clipped[:, 3] <= 0).any():
            return 0, 0, *self.texels
        texels = (clipped[:, :2] / clipped[:, 3:] / 2 + 0.5) * self.texels
        ends = np.clip([texels.min(axis=0) - 1, texels.max(axis=0) + 2], 0, self.texels)
        left, bottom, right, top = map(int, ends.ravel())
        return left, bottom, right - left, top - bottom

    def begin(self, background: Color = BACKGROUND) -> None:
        self._clear(self.opaque, background)

    def clear_output(self, background: Color) -> None:
        self._clear(self.output, background)

    def copy_to(self, screen: moderngl.Framebuffer) -> None:
        """Copy the picture to the screen's lower left corner."""
        self.device.errors.check()
        self.device.ctx.copy_framebuffer(screen, self.output)
        # moderngl then selects GL_BACK, which OpenGL 4.1 may flag as a harmless error.
        self.device.errors.forget()

    def image(self) -> Image.Image:
        # Colours over a clear background are premultiplied, which "RGBa" undoes.
        mode, stored = ("RGBA", "RGBa") if self._transparent else ("RGB", "RGB")
        with self.device.errors.checked():
            pixels = self.output.read(components=len(mode))
        return Image.frombytes(mode, self.size, pixels, "raw", stored, 0, -1)

    def release(self) -> None:
        while self._cells:
            self._cells.popitem()[1].release()
        if self.device.ctx.fbo in self._parts:  # or moderngl would rebind it once deleted
            self.device.unbind()
        while self._parts:
            self._parts.pop().release()

    def _clear(self, framebuffer: moderngl.Framebuffer, background: Color) -> None:
        self.contents = None
        framebuffer.use()
        framebuffer.clear(color=(0, 0, 0, 0) if self._transparent else (*background, 1))

    def _framebuffer(
        self,
        size: tuple[int, int],
        formats: Sequence[tuple[int, str]],
        depths: moderngl.Texture | None = None,
    ) -> moderngl.Framebuffer:
        ctx = self.device.ctx
        textures = [ctx.texture(size, components, dtype=dtype) for components, dtype in formats]
        self._parts += textures
        for texture in textures:
            texture.filter = (moderngl.NEAREST, moderngl.NEAREST)
        try:
            self._parts.append(framebuffer := ctx.framebuffer(textures, depths))
        except moderngl.Error as error:
            raise InputError(
                f"The device cannot hold a {dimensions(self.size)} picture."
            ) from error
        return framebuffer


@contextlib.contextmanager
def drawing_into(framebuffer: moderngl.Framebuffer, area: Area | None = None) -> Iterator[None]:
    """Bind a framebuffer, and scissor it to `area` until the block ends."""
    framebuffer.use()
    framebuffer.scissor = area or framebuffer.viewport
    try:
        yield
    finally:
        framebuffer.scissor = framebuffer.viewport
