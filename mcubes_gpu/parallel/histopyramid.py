"""The HistoPyramid, for a caller's own context, buffers and shaders."""

import moderngl

from mcubes_gpu.core import Error, InputError, whole
from mcubes_gpu.gl import Device, Releasable, compose
from mcubes_gpu.parallel.checks import MAX_ELEMENTS
from mcubes_gpu.parallel.outputs import exact_total
from mcubes_gpu.parallel.pyramid import MAX_DRAWN_VERTICES, Pyramid, tier_start

_UNIT = 15  # the last texture unit that every stage has, and so the least likely to be in use


class HistoPyramid(Releasable):
    """A pyramid over `size` counts. Use it only while `ctx` is current.

    `glsl` goes into a shader after its #version, and defines `uvec2 hp_locate(uint number)`: the
    element that an output comes from, and its rank there. `build` and `draw` bind the pyramid to
    texture unit 15, where that code finds it.
    """

    def __init__(self, ctx: moderngl.Context, size: int) -> None:
        if not isinstance(ctx, moderngl.Context):
            raise InputError(f"ctx must be a moderngl context, not {ctx!r}.")
        self._size = whole("size", size, MAX_ELEMENTS)
        self._device = Device(ctx)
        self._arena = self._device.arena()
        self._pyramid = Pyramid(self._device, self._arena, max(self._size, 1))
        self._built = self._released = False
        depth = self._pyramid.depth
        defines = {"HP_UNIT": _UNIT, "HP_DEPTH": depth, "HP_FIRST_LEAF": tier_start(depth)}
        self.glsl = compose("parallel/locate.glsl", defines).text.partition("\n")[2]

    def build(self, counts: moderngl.Buffer) -> None:
        """Sum a buffer of `size` uint32. Nothing is read back."""
        if self._released:
            raise Error("This HistoPyramid has been released.")
        released = isinstance(getattr(counts, "mglo", None), moderngl.InvalidObject)
        if released or not isinstance(counts, moderngl.Buffer):
            raise InputError(f"counts must be a moderngl buffer that is in use, not {counts!r}.")
        if counts.size < 4 * self._size:
            raise InputError(f"counts must hold {self._size:,} uint32, not {counts.size:,} bytes.")
        with self._device.arena() as arena:
            if not self._size:
                counts = arena.buffer(4)
                counts.clear()
            self._device.ctx.memory_barrier()  # the caller's shader may have just written them
            self._pyramid.build_from(counts)
        self._built = True
        self._bind()

    def draw(
        self,
        vao: moderngl.VertexArray,
        mode: int = moderngl.POINTS,
        vertices_per_output: int = 1,
    ) -> None:
        """Draw every output, or as many as have 2^31 - 1 vertices, with no readback."""
        if not isinstance(vao, moderngl.VertexArray) or not isinstance(mode, int):
            raise InputError(
                "draw takes a moderngl vertex array, and a mode such as moderngl.POINTS."
            )
        self._bind()
        each = whole("vertices_per_output", vertices_per_output, MAX_DRAWN_VERTICES, 1)
        self._pyramid.command_for(each)
        vao.render_indirect(self._pyramid.command, mode, count=1)

    def total(self) -> int:
        """Read back the number of outputs. This waits for the GPU."""
        self._bind()
        return exact_total(self._pyramid)

    def release(self) -> None:
        """Free the GPU's memory. Releasing twice is harmless."""
        self._released = True
        self._arena.release()
        self._device.release()

    def _bind(self) -> None:
        if self._released or not self._built:
            raise Error("This HistoPyramid has not been built, or has been released.")
        self._pyramid.inputs["hp_nodes"].use(_UNIT)
