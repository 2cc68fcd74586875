"""Where a draw call goes, and the state that it finds there."""

import contextlib
import functools
from collections.abc import Iterator

import moderngl

from mcubes_gpu.core import Error
from mcubes_gpu.gl import raw, state
from mcubes_gpu.gl.barriers import Barriers
from mcubes_gpu.gl.raw import Raw


class Canvas:
    """Each block leaves the context as it found it."""

    def __init__(self, ctx: moderngl.Context, gl: Raw, barriers: Barriers) -> None:
        self._ctx, self._gl, self._barriers = ctx, gl, barriers

    @contextlib.contextmanager
    def bound(
        self, flags: int, mirrored: bool = False, blending: state.GlState = {}
    ) -> Iterator[None]:
        """Draw into the framebuffer that moderngl has bound. `flags` are DEPTH_TEST and BLEND."""
        if self._ctx.fbo is None and self._gl.integers(raw.DRAW_FRAMEBUFFER_BINDING) == [0]:
            raise Error("No framebuffer is bound. Make one and call its use() before drawing.")
        wanted: state.GlState = {
            **state.OF_A_FRAMEBUFFER,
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
        """For transform feedback. A buffer left bound for it would be undefined elsewhere."""
        try:
            with self.without_rasterising():
                yield
        finally:
            for number in range(buffers):
                self._gl.BindBufferBase(raw.TRANSFORM_FEEDBACK_BUFFER, number, 0)

    def without_rasterising(self) -> contextlib.AbstractContextManager[None]:
        """Run draw calls for their vertices alone. Even that needs a framebuffer."""
        wanted: state.GlState = {
            state.DRAW_FRAMEBUFFER: (self._own[0],),
            state.RASTERIZER_DISCARD: True,
            state.PRIMITIVE_RESTART: False,
        }
        return self._drawing(wanted)

    @contextlib.contextmanager
    def into(
        self, texture: moderngl.Texture | moderngl.Texture3D, blending: state.GlState
    ) -> Iterator[None]:
        """Draw into a texture of data, a pixel a texel. gl_Layer picks a volume's slice."""
        framebuffer, blank = self._own
        where: dict[state.Setting, state.Value] = {
            state.DRAW_FRAMEBUFFER: (framebuffer,),
            state.VIEWPORT: (0, 0, *texture.size[:2]),
        }
        if "GL_ARB_clip_control" in self._ctx.extensions:
            where[state.CLIP_CONTROL] = state.USUAL_CLIPPING
        with self._drawing({**state.EXACT, **where, **blending}):
            self._attach(texture.glo)
            try:
                yield
            finally:
                self._attach(blank.glo)

    def release(self) -> None:
        if "_own" in vars(self):
            framebuffer, blank = vars(self).pop("_own")
            self._gl.delete("Framebuffers", framebuffer)
            blank.release()

    def _drawing(self, wanted: state.GlState) -> contextlib.AbstractContextManager[None]:
        self._barriers.note_other_work()
        return state.holding(self._gl, wanted)

    @functools.cached_property
    def _own(self) -> tuple[int, moderngl.Texture]:
        """A framebuffer, and the one pixel that keeps it complete. moderngl's take no volume."""
        framebuffer, blank = self._gl.generate("Framebuffers"), self._ctx.texture((1, 1), 4)
        with state.holding(self._gl, {state.DRAW_FRAMEBUFFER: (framebuffer,)}):
            self._attach(blank.glo)
        return framebuffer, blank

    def _attach(self, texture: int) -> None:
        self._gl.FramebufferTexture(raw.DRAW_FRAMEBUFFER, raw.COLOR_ATTACHMENT0, texture, 0)
