"""The framebuffer and the OpenGL state that draw calls use."""

import contextlib
from collections.abc import Iterator

import moderngl

from mcubes_gpu.core import Error
from mcubes_gpu.gl import raw, state
from mcubes_gpu.gl.barriers import Barriers
from mcubes_gpu.gl.raw import Raw


class Canvas:
    """Context managers for drawing, each of which restores the context's state on exit."""

    def __init__(self, ctx: moderngl.Context, gl: Raw, barriers: Barriers) -> None:
        self._ctx, self._gl, self._barriers = ctx, gl, barriers
        self._scratch: tuple[int, moderngl.Texture] | None = None

    @contextlib.contextmanager
    def bound(
        self, flags: int, mirrored: bool = False, blending: state.GlState = {}
    ) -> Iterator[None]:
        """Draw into the framebuffer that moderngl has bound. `flags` are DEPTH_TEST and BLEND."""
        if self._ctx.fbo is None and self._gl.integers(raw.DRAW_FRAMEBUFFER_BINDING) == [0]:
            raise Error("No framebuffer is bound. Make one and call its use() before drawing.")
        wanted: state.GlState = {
            **state.FRAMEBUFFER,
            **state.PLAIN,
            state.DEPTH_TEST: bool(flags & moderngl.DEPTH_TEST),
            state.BLEND: bool(flags & moderngl.BLEND),
            state.FRONT_FACE: state.CLOCKWISE if mirrored else state.COUNTER_CLOCKWISE,
            **blending,
        }
        with self._drawing(wanted):
            self._ctx.mglo.fbo.use()  # unlike ctx.fbo, this follows a scope
            yield

    @contextlib.contextmanager
    def recording(self, buffers: int = 1) -> Iterator[None]:
        """Draw with transform feedback, and unbind its buffers so that they can be used again."""
        try:
            with self.without_rasterising():
                yield
        finally:
            for number in range(buffers):
                self._gl.BindBufferBase(raw.TRANSFORM_FEEDBACK_BUFFER, number, 0)

    def without_rasterising(self) -> contextlib.AbstractContextManager[None]:
        """Run draw calls for their vertices alone. Even that needs a framebuffer."""
        framebuffer, _ = self._scratch or self._create_scratch()
        wanted: state.GlState = {
            state.DRAW_FRAMEBUFFER: (framebuffer,),
            state.RASTERIZER_DISCARD: True,
            state.PRIMITIVE_RESTART: False,
        }
        return self._drawing(wanted)

    @contextlib.contextmanager
    def into(
        self, texture: moderngl.Texture | moderngl.Texture3D, blending: state.GlState
    ) -> Iterator[None]:
        """Draw into a data texture, one pixel per texel. gl_Layer picks a volume's slice."""
        framebuffer, blank = self._scratch or self._create_scratch()
        where: dict[state.Setting, state.Value] = {
            state.DRAW_FRAMEBUFFER: (framebuffer,),
            state.VIEWPORT: (0, 0, *texture.size[:2]),
        }
        if "GL_ARB_clip_control" in self._ctx.extensions:
            where[state.CLIP_CONTROL] = state.DEFAULT_CLIPPING
        with self._drawing({**state.EXACT, **where, **blending}):
            self._attach(texture.glo)
            try:
                yield
            finally:
                self._attach(blank.glo)

    def copy(
        self, source: moderngl.Framebuffer, target: moderngl.Framebuffer, x: int, y: int
    ) -> None:
        """Copy all of a framebuffer's colours to this place in another."""
        wanted: state.GlState = {
            state.READ_FRAMEBUFFER: (source.glo,),
            state.DRAW_FRAMEBUFFER: (target.glo,),
            state.SCISSOR_TEST: False,
        }
        corners = (0, 0, *source.size, x, y, x + source.width, y + source.height)
        with self._drawing(wanted):
            self._gl.BlitFramebuffer(*corners, raw.COLOR_BUFFER_BIT, moderngl.NEAREST)

    def release(self) -> None:
        if self._scratch:
            framebuffer, blank = self._scratch
            self._scratch = None
            self._gl.delete("Framebuffers", framebuffer)
            blank.release()

    def _drawing(self, wanted: state.GlState) -> contextlib.AbstractContextManager[None]:
        self._barriers.note_other_work()
        return state.scoped(self._gl, wanted)

    def _create_scratch(self) -> tuple[int, moderngl.Texture]:
        """Make a framebuffer, kept complete by one pixel. moderngl's cannot attach a volume."""
        framebuffer, blank = self._gl.generate("Framebuffers"), self._ctx.texture((1, 1), 4)
        with state.scoped(self._gl, {state.DRAW_FRAMEBUFFER: (framebuffer,)}):
            self._attach(blank.glo)
        self._scratch = framebuffer, blank
        return self._scratch

    def _attach(self, texture: int) -> None:
        self._gl.FramebufferTexture(raw.DRAW_FRAMEBUFFER, raw.COLOR_ATTACHMENT0, texture, 0)
