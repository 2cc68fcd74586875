"""One context, with its programs and its memory."""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar

import moderngl

from mcubes_gpu.core import Error
from mcubes_gpu.gl.context import MAX_GPUS, Capabilities, open_headless
from mcubes_gpu.gl.glsl import Code, compose
from mcubes_gpu.gl.memory import Arena, Pool
from mcubes_gpu.gl.program import Inputs, Program

GROUP_SIZE = 256  # as in shaders/gl/pass.glsl
_MAX_WORK_GROUPS = 65535
_MAX_PROGRAMS = 64

T = TypeVar("T")


class Device:
    """Runs passes on a context that is current on the calling thread."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self.capabilities = Capabilities.of(ctx)
        self.defines = {"READ_THROUGH_IMAGES": int(self.capabilities.software)}
        self.compiled = 0  # counts the programs
        self._pool = Pool(ctx)
        self._programs: dict[Hashable, Program] = {}

    def call(self, work: Callable[[], T]) -> T:
        """Do `work` on the thread where the context is current."""
        return work()

    def arena(self) -> Arena:
        return Arena(self._pool)

    def program(
        self,
        *files: str,
        defines: Mapping[str, int] = {},
        appendix: Code | None = None,
        varyings: tuple[str, ...] = (),
    ) -> Program:
        """The program made of `files`, each named `folder/name.STAGE.glsl`.

        Ask again at each use: the least recently used programs are released.
        """
        key = (files, tuple(defines.items()), appendix, varyings)
        program = self._programs.pop(key, None)
        if program is None:
            defines = {**self.defines, **defines}
            stages = {file.split(".")[-2]: compose(file, defines, appendix) for file in files}
            program = Program(self.ctx, stages, varyings)
            self.compiled += 1
        self._programs[key] = program
        if len(self._programs) > _MAX_PROGRAMS:
            self._programs.pop(next(iter(self._programs))).release()
        return program

    def run(self, program: Program, count: int, inputs: Inputs) -> None:
        """Run `count` invocations of a pass that is built on shaders/gl/pass.glsl."""
        if count == 0:
            return
        groups = -(-count // GROUP_SIZE)
        rows = -(-groups // _MAX_WORK_GROUPS)
        self.dispatch(program, (-(-groups // rows), rows, 1), {**inputs, "pass_size": count})

    def dispatch(self, program: Program, groups: tuple[int, int, int], inputs: Inputs) -> None:
        """Run work groups of a compute shader. What follows sees all that it wrote."""
        program.bind(inputs)
        program.linked.run(*groups)
        self.ctx.memory_barrier()

    @contextlib.contextmanager
    def state(self, flags: int, target: moderngl.Framebuffer | None = None) -> Iterator[None]:
        """Draw into `target`, or the bound framebuffer, with only `flags` enabled; then restore."""
        target = target or self.ctx.fbo
        if target is None:
            raise Error("No framebuffer is bound. Make one and call its use() before drawing.")
        scope: Any = self.ctx.scope(target, enable_only=flags)
        try:
            with scope:
                yield
        finally:
            scope.release()

    @contextlib.contextmanager
    def without_rasterising(self) -> Iterator[None]:
        """Run draw calls for their vertices alone. Even that needs a framebuffer."""
        with self.state(moderngl.RASTERIZER_DISCARD, self._nowhere):
            yield

    @functools.cached_property
    def primitives(self) -> Any:
        """A query that counts the primitives drawn within its `with` block."""
        return self.ctx.query(primitives=True)

    @functools.cached_property
    def _nowhere(self) -> moderngl.Framebuffer:
        return self.ctx.empty_framebuffer((1, 1))

    def release(self) -> None:
        """Free the programs and the spare memory. The context stays."""
        self._pool.release()
        if "_nowhere" in vars(self):
            vars(self).pop("_nowhere").release()
        while self._programs:
            self._programs.popitem()[1].release()


@contextlib.contextmanager
def headless(gpu: int | None = None) -> Iterator[Device]:
    """A device with a new context, current on this thread until the block ends."""
    ctx: Any = open_headless(gpu)
    try:
        yield Device(ctx)
    finally:
        ctx.__exit__(None, None, None)  # a context that is still current is not freed
        ctx.release()


def hardware_gpus() -> list[int]:
    """The numbers of the GPUs that work. This leaves no context current on the thread."""
    found = []
    for gpu in range(MAX_GPUS):
        with contextlib.suppress(Error), headless(gpu) as device:
            if not device.capabilities.software:
                found.append(gpu)
    return found
