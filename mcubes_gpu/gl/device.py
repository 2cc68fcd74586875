"""One context, with its programs and its memory."""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from mcubes_gpu.core import Array, Error
from mcubes_gpu.gl import raw, state
from mcubes_gpu.gl.barriers import Barriers
from mcubes_gpu.gl.binding import Inputs
from mcubes_gpu.gl.canvas import Canvas
from mcubes_gpu.gl.context import MAX_GPUS, Capabilities, in_use, open_headless
from mcubes_gpu.gl.errors import Errors
from mcubes_gpu.gl.forking import check_not_forked
from mcubes_gpu.gl.glsl import Code, Defines, compose
from mcubes_gpu.gl.material import MaterialProgram
from mcubes_gpu.gl.memory import Arena, Pool
from mcubes_gpu.gl.painting import PaintedProgram
from mcubes_gpu.gl.passes.bound import BoundPass
from mcubes_gpu.gl.passes.compute import ComputeRunner
from mcubes_gpu.gl.passes.definition import Counted, Extent, Offset, Outputs, Pass
from mcubes_gpu.gl.passes.feedback import FeedbackRunner
from mcubes_gpu.gl.program import SCRATCH_UNIT, Program, Programs
from mcubes_gpu.gl.raw import Raw
from mcubes_gpu.gl.sizes import sizes_for
from mcubes_gpu.gl.slabs import Slab, Submitter, Triple
from mcubes_gpu.gl.timers import Timers

COMMAND_BYTES = 20  # the size of an indirect draw command, indexed or not
_DEFERRED = "_mcubes_gpu_deferred"  # the attribute of a context that holds its deferred work

T = TypeVar("T")


class Device:
    """A context that runs passes. It must be current on the calling thread."""

    _transfers = state.TRANSFERS  # the state to set in each call, as other code may change it

    def __init__(self, ctx: moderngl.Context) -> None:
        check_not_forked()
        self.ctx, self.capabilities = ctx, Capabilities.of(ctx)
        self.gl, self.errors = Raw(ctx), Errors(ctx)
        self.timers = Timers(self.gl)
        self.sizes, compute = sizes_for(self.capabilities, self.gl), self.capabilities.has_compute
        self.submitter, self.barriers = Submitter(self.gl), Barriers(ctx, compute)
        self.programs, self.canvas = Programs(ctx, self.gl), Canvas(ctx, self.gl, self.barriers)
        self.defines = {"READ_THROUGH_IMAGES": int(compute and self.capabilities.software)}
        self.runner = ComputeRunner(self) if compute else FeedbackRunner(self)
        self.longest_run, self.passes_run_as = self.runner.longest_run, self.runner.name
        self.recording: list[BoundPass] | None = None  # the passes run, while a Replay records
        self.inline_invocations = 0
        self._pool = Pool(ctx, self.errors, self.sizes.spare_bytes)
        self._arena = self.arena()
        self._constants: dict[Hashable, moderngl.Texture] = {}
        self._in_call = False
        # The context holds this list, so that its devices share it and it ends with the context.
        self._deferred: list[Callable[[], object]] = getattr(ctx, _DEFERRED, [])
        setattr(ctx, _DEFERRED, self._deferred)
        self.errors.flags()  # clear errors that other code left

    def on_thread(self, work: Callable[[], T]) -> T:
        check_not_forked()
        if self._deferred and not self._in_call and in_use(self.ctx, moderngl.Context):
            self._run_deferred()
        return work()

    def defer(self, work: Callable[[], object]) -> None:
        """Run `work` before the next call of any device in this context.

        A finalizer may use this, as it takes no lock and needs no context to be current.
        """
        self._deferred.append(work)

    def call(self, work: Callable[[], T], frame: bool = False) -> T:
        """Run `work` on the context's thread in a known state, and raise on an OpenGL error.

        A `frame` never waits for the GPU unless it reads something back.
        """

        def guarded() -> T:
            with contextlib.nullcontext() if self._in_call else self._entered(frame):
                return work()

        return self.on_thread(guarded)

    def unbind(self) -> None:
        """Bind a permanent framebuffer, in place of one that is about to be released."""
        self.ctx.detect_framebuffer(0).use()

    def arena(self) -> Arena:
        return Arena(self._pool, self.submitter)

    def constant(self, rows: Callable[[], Array]) -> moderngl.Texture:
        """Return an array texture of `rows()`, which is uploaded only once."""
        key = (rows, self.errors.failures)
        if key not in self._constants:
            self._constants[key] = self._arena.array_of(rows())
        return self._constants[key]

    def program(
        self, *files: str, defines: Defines = {}, varyings: tuple[str, ...] = ()
    ) -> Program:
        """Return the cached program whose stages are `files`, named `folder/name.STAGE.glsl`."""

        def link() -> Program:
            return self.programs.link(self._stages(files, defines), varyings)

        return self.programs.get((files, tuple(defines.items()), varyings), link)

    def program_with(self, shader: str, *files: str, defines: Defines) -> Program:
        """Return the cached program made of `files` and a caller's fragment `shader`."""

        def link() -> MaterialProgram:
            fragment = Code.of(shader, "fragment_shader", self.capabilities.glsl_version)
            return MaterialProgram(self.ctx, self.gl, self._stages(files, defines), fragment)

        return self.programs.get((files, tuple(defines.items()), shader), link)

    def program_painted(self, scene: Code, *files: str, defines: Defines) -> Program:
        """Return the cached program made of `files`, whose vertices take a scene's `color`."""

        def link() -> PaintedProgram:
            return PaintedProgram(self.ctx, self.gl, self._stages(files, defines), scene)

        return self.programs.get((files, tuple(defines.items()), scene), link)

    def run(self, code: Pass, extent: Extent, inputs: Inputs, outputs: Outputs) -> None:
        """Run a pass for each index or place in `extent`. Later commands see its outputs."""
        if not _is_empty(extent):
            bound = self.runner.bind(code, extent, inputs, outputs)
            if self.recording is not None:
                self.recording.append(bound)
            bound.run()

    @contextlib.contextmanager
    def small_job(self) -> Iterator[None]:
        """Have llvmpipe run short passes as vertex shaders, on the calling thread.

        Waking its threads for a compute shader takes longer than such a pass. The vertex shaders
        are extra programs to compile, so a large job is better off without them.
        """
        if not self.sizes.inline_invocations:
            yield
            return
        with self.canvas.without_rasterising():
            self.inline_invocations = self.sizes.inline_invocations
            try:
                yield
            finally:
                self.inline_invocations = 0

    def copy(self, buffer: moderngl.Buffer, start: int, target: Offset, count: int) -> None:
        """Copy `count` elements from a buffer's byte `start` into an array, on the GPU."""
        (array, first), gl = target, self.gl
        self.barriers.note_other_work()
        pixels = (raw.INTEGER_FORMATS[array.components], raw.UNSIGNED[4])
        array.use(SCRATCH_UNIT)
        gl.BindBuffer(raw.PIXEL_UNPACK_BUFFER, buffer.glo)
        while count:  # copy the rest of a row, then whole rows, then the start of a row
            part = Slab((array.width, array.height, 1)).part(first, count)
            gl.TexSubImage2D(raw.TEXTURE_2D, 0, *part.corner[:2], *part.size[:2], *pixels, start)
            start += 4 * array.components * part.length
            first, count = first + part.length, count - part.length
        gl.BindBuffer(raw.PIXEL_UNPACK_BUFFER, 0)

    def copy_buffer(
        self, source: moderngl.Buffer, target: moderngl.Buffer, size: int, start: int = 0
    ) -> None:
        """Copy the first `size` bytes of `source` to byte `start` of `target`, on the GPU."""
        self.barriers.note_other_work()
        self.ctx.copy_buffer(target, source, size, 0, start)

    def write_volume(self, volume: moderngl.Texture3D, rows: Array, corner: Triple) -> None:
        """Write contiguous `rows` of whole texels of uints. Other threads may run meanwhile."""
        (depth, height, length), components = rows.shape, volume.components
        size = (length * rows.itemsize // (4 * components), height, depth)
        pixels = (raw.INTEGER_FORMATS[components], raw.UNSIGNED[4], rows.ctypes.data)
        volume.use(SCRATCH_UNIT)
        self.gl.TexSubImage3D(raw.TEXTURE_3D, 0, *corner, *size, *pixels)

    def write_buffer(self, buffer: moderngl.Buffer, data: Array) -> None:
        """Write contiguous `data` at a buffer's start. Other threads may run meanwhile."""
        self.gl.BindBuffer(raw.PIXEL_UNPACK_BUFFER, buffer.glo)
        self.gl.BufferSubData(raw.PIXEL_UNPACK_BUFFER, 0, data.nbytes, data.ctypes.data)
        self.gl.BindBuffer(raw.PIXEL_UNPACK_BUFFER, 0)

    def read(
        self, source: moderngl.Buffer | moderngl.Texture | moderngl.Texture3D, out: Array
    ) -> None:
        """Fill `out` from a buffer's start, or with a whole texture. This waits for the GPU."""
        with self.errors.checked():
            if isinstance(source, moderngl.Buffer):
                source.read_into(out, out.nbytes)
            else:
                source.read_into(out)

    def read_array(self, array: moderngl.Texture, length: int) -> NDArray[np.uint32]:
        """Read back an `Arena.array`, with the shape (length, components)."""
        rows = np.empty((array.width * array.height, array.components), np.uint32)
        self.read(array, rows)
        return rows[:length]

    def draw_indirect(
        self, array: moderngl.VertexArray, mode: int, commands: moderngl.Buffer, numbers: range
    ) -> None:
        """Issue the indirect commands with these `numbers`: in one call, on OpenGL 4.3."""
        if self.capabilities.has_compute:
            array.render_indirect(commands, mode, len(numbers), numbers.start)
            return
        gl = self.gl
        scope: Any = array.scope or contextlib.nullcontext()
        with scope:
            gl.UseProgram(array.program.glo)
            gl.BindVertexArray(array.glo)
            gl.BindBuffer(raw.DRAW_INDIRECT_BUFFER, commands.glo)
            for start in (number * COMMAND_BYTES for number in numbers):
                if array.index_buffer is None:
                    gl.DrawArraysIndirect(mode, start)
                else:
                    gl.DrawElementsIndirect(mode, raw.UNSIGNED[array.index_element_size], start)

    @functools.cached_property
    def primitives(self) -> Any:
        """A query that counts the primitives drawn within its `with` block."""
        return self.ctx.query(primitives=True)

    def primitives_drawn(self) -> int:
        """Read the `primitives` query. This waits for the GPU."""
        with self.errors.checked():
            return int(self.primitives.primitives)

    def release(self) -> None:
        """Free the programs and the spare memory. The context stays."""
        self._constants.clear()
        parts = (self._arena, self._pool, self.programs, self.canvas, self.runner, self.timers)
        for part in parts:
            part.release()

    def _run_deferred(self) -> None:
        while self._deferred:
            self._deferred.pop()()

    def _stages(self, files: tuple[str, ...], defines: Defines) -> dict[str, Code]:
        every, version = {**self.defines, **defines}, self.capabilities.glsl_version
        return {file.split(".")[-2]: compose([file], version, every) for file in files}

    @contextlib.contextmanager
    def _entered(self, frame: bool) -> Iterator[None]:
        if not in_use(self.ctx, moderngl.Context):
            raise Error("The OpenGL context has been released.")
        ctx, unit = self.ctx, self.ctx.default_texture_unit
        self.errors.forget()
        self.barriers.note_other_work()
        ctx.default_texture_unit = SCRATCH_UNIT  # the unit on which moderngl edits textures
        self._in_call, self.submitter.may_wait = True, not frame
        try:
            with self.errors.checked(), state.scoped(self.gl, self._transfers):
                yield
        finally:
            self._in_call = self.submitter.may_wait = False
            ctx.default_texture_unit = unit


def _is_empty(extent: Extent) -> bool:
    if isinstance(extent, Counted):
        return not extent.extent
    return not (extent if isinstance(extent, int) else all(extent))


OpenDevice = Callable[[], Device]  # called only by work that turns out to need a GPU


@contextlib.contextmanager
def headless(gpu: int | None = None) -> Iterator[Device]:
    """Yield a device whose new context is current on this thread."""
    ctx: Any = open_headless(gpu)
    try:
        with ctx:  # EGL frees no context that is still current
            try:
                yield Device(ctx)
            finally:
                ctx.finish()  # zink can hang at exit with draws still queued
    finally:
        ctx.release()


def hardware_gpus() -> list[int]:
    """List the working GPUs by number. This leaves no context current."""
    found = []
    for gpu in range(MAX_GPUS):
        with contextlib.suppress(Error), headless(gpu) as device:
            if not device.capabilities.software:
                found.append(gpu)
    return found
