"""The HistoPyramid, for a caller's own context, buffers and shaders."""

from collections.abc import Iterable

import moderngl

from mcubes_gpu.core import Error, InputError, whole
from mcubes_gpu.gl import Arena, Device, Published, Releasable, compose, in_use
from mcubes_gpu.parallel.checks import MAX_ELEMENTS
from mcubes_gpu.parallel.outputs import exact
from mcubes_gpu.parallel.pyramid import MAX_DRAWN_VERTICES, Commands, Pyramid, tier_start

# `build` writes the commands for these, so a query around `draw` sees no pass of ours.
_COMMON_VERTEX_COUNTS = range(1, 65)


class HistoPyramid(Releasable):
    """A pyramid over `size` counts. Use it only while `ctx` is current.

    `glsl` goes into a shader after its #version, and defines `uvec2 hp_locate(uint number)`: the
    element that an output comes from, and its rank there. `build` and `draw` bind the pyramid to
    texture unit 15, where that code finds it, and on OpenGL 4.1 as unit 0's buffer texture too.
    """

    def __init__(self, ctx: moderngl.Context, size: int) -> None:
        if not isinstance(ctx, moderngl.Context):
            raise InputError(f"ctx must be a moderngl context, not {ctx!r}.")
        self._size = whole("size", size, MAX_ELEMENTS)
        self._device = device = Device(ctx)
        self._arena = device.arena()
        self._built = self._released = False
        try:
            device.call(self._allocate)
        except BaseException:
            self._arena.release()
            device.release()
            raise
        depth = self._pyramid.depth
        defines = {**self._nodes.defines, "HP_DEPTH": depth, "HP_FIRST_LEAF": tier_start(depth)}
        code = compose(["parallel/locate.glsl"], device.capabilities.glsl_version, defines)
        self.glsl = code.text.partition("\n")[2]

    def build(self, counts: moderngl.Buffer) -> None:
        """Sum a buffer of `size` uint32. Nothing is read back."""
        if self._released:
            raise Error("This HistoPyramid has been released.")
        if not in_use(counts, moderngl.Buffer):
            raise InputError(f"counts must be a moderngl buffer that is in use, not {counts!r}.")
        if counts.size < 4 * self._size:
            raise InputError(f"counts must hold {self._size:,} uint32, not {counts.size:,} bytes.")
        self._built = False
        self._device.call(lambda: self._build(counts), frame=True)
        self._built = True

    def draw(
        self, vao: moderngl.VertexArray, mode: int = moderngl.POINTS, vertices_per_output: int = 1
    ) -> None:
        """Draw every output, up to 2^31 - 1 vertices in all, with no readback."""
        if not in_use(vao, moderngl.VertexArray) or not isinstance(mode, int):
            raise InputError(
                "draw takes a moderngl vertex array, and a mode such as moderngl.POINTS."
            )
        self._check_built()
        each = whole("vertices_per_output", vertices_per_output, MAX_DRAWN_VERTICES, 1)
        self._nodes.bind(vao.program.get("hp_nodes", None))
        if each in _COMMON_VERTEX_COUNTS:
            self._common.draw(vao, mode, _COMMON_VERTEX_COUNTS.index(each))
            return
        with self._device.arena() as arena:
            commands = self._device.call(lambda: self._commands(arena, [each]), frame=True)
            self._device.call(commands.write, frame=True)
            commands.draw(vao, mode, 0)

    def total(self) -> int:
        """Read back the number of outputs. This waits for the GPU."""
        self._check_built()
        self._nodes.bind()
        return self._device.call(lambda: exact(self._pyramid.total()))

    def release(self) -> None:
        """Free the GPU's memory. Releasing twice is harmless."""
        self._released = True
        self._nodes.release()
        self._arena.release()
        self._device.release()

    def _allocate(self) -> None:
        self._pyramid = Pyramid(self._device, self._arena, max(self._size, 1))
        self._common = self._commands(self._arena, _COMMON_VERTEX_COUNTS)
        self._nodes = Published(self._device, self._arena, self._pyramid.inputs["hp_nodes"])

    def _commands(self, arena: Arena, vertices: Iterable[int]) -> Commands:
        ranges = [(0, MAX_DRAWN_VERTICES // each, each) for each in vertices]
        return Commands(self._device, arena, self._pyramid, ranges)

    def _build(self, counts: moderngl.Buffer) -> None:
        with self._device.arena() as arena:
            if not self._size:
                counts = arena.buffer(4)
                counts.clear()
            # The caller's shader may have just written the counts.
            self._device.barriers.wait_for_other_work()
            self._pyramid.build_from(counts)
        self._common.write()
        self._nodes.update()
        self._nodes.bind()

    def _check_built(self) -> None:
        if self._released or not self._built:
            raise Error("This HistoPyramid has not been built, or has been released.")
