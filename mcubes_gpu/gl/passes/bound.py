"""Running a compiled pass, a slab at a time."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import moderngl

from mcubes_gpu.gl.binding import Binding, Inputs
from mcubes_gpu.gl.program import Program
from mcubes_gpu.gl.sizes import GROUP_SIZE, SUBMISSION
from mcubes_gpu.gl.slabs import FRAME_SLABS, Pace, Slab

from .definition import Counted, Outputs, Pass, Scatter

if TYPE_CHECKING:
    from mcubes_gpu.gl.device import Device

# These are byte offsets. A slab's commands dispatch it, draw it, and draw its scattered entries.
DRAW_COMMAND, POINTS_COMMAND, _COMMANDS_BYTES = 16, 32, 48


class Command(NamedTuple):
    """Where shaders/gl/indirect.pass.glsl wrote a slab's three commands."""

    buffer: moderngl.Buffer
    start: int


Slabs = Iterable[tuple[Slab, Command | None]]  # a slab with a command may run only in part


class Declaration(NamedTuple):
    """A shader's `OUTPUT type name[length];` declaration."""

    type: str
    is_array: bool
    elements: int
    size: int  # the total bytes

    @classmethod
    def of(cls, kind: str, length: int | None) -> "Declaration":
        components = int(kind[-1]) if "vec" in kind else 1
        return cls(kind, length is not None, length or 1, 4 * components * (length or 1))


Declarations = Mapping[str, Declaration]


class Compiled(NamedTuple):
    program: Program
    declared: Declarations  # the outputs in use, in the order of the source
    max_slab: int
    is_inline: bool  # see `Device.small_job`
    pace: Pace

    def release(self) -> None:
        self.program.release()


class BoundPass(ABC):
    """A pass with its extent, inputs and outputs, which can run any number of times."""

    def __init__(
        self,
        device: "Device",
        code: Pass,
        compiled: Compiled,
        extent: Slab | Counted,
        inputs: Inputs,
        outputs: Outputs,
    ) -> None:
        self.code, self.extent = code, extent
        self._device, self._compiled, self._outputs = device, compiled, outputs
        self.binding = Binding(compiled.program.slots, inputs)
        self._commands: tuple[object, BoundPass] | None = None
        self._only_slab: Slabs | None = None  # set for the usual pass, which needs no cutting
        if isinstance(extent, Slab) and extent.length <= compiled.max_slab and not code.appendix:
            self._only_slab = [(extent, None)]
        self._bind_outputs()

    def run(self) -> None:
        if self._only_slab is not None:
            self._device.submitter.stop_if_cancelled()
            self._execute(self._only_slab)
        elif isinstance(self.extent, Counted):
            self._run_indirectly(self.extent)
        else:
            self._execute(zip(self._cut(self.extent), itertools.repeat(None)))

    def _cut(self, whole: Slab) -> Iterator[Slab]:
        submitter, limit = self._device.submitter, self._compiled.max_slab
        if self.code.appendix is None:
            return submitter.slabs(whole, limit, SUBMISSION // limit)
        return submitter.paced(whole, limit, self._compiled.pace, self.code.calls)

    def _run_indirectly(self, counted: Counted) -> None:
        """Issue every possible slab indirectly. The GPU writes the commands, most of them empty."""
        device, length = self._device, self._compiled.max_slab
        together = SUBMISSION // length
        if self.code.appendix is not None:
            length, together = self._compiled.pace.slab_length(length, self.code.calls), FRAME_SLABS
        count = -(-counted.extent // length)
        with device.arena() as arena:
            buffer = arena.buffer(_COMMANDS_BYTES * count)
            key = (buffer, length, device.programs.released)
            if self._commands is None or self._commands[0] != key:
                self._commands = key, self._command_pass(counted, length, count, buffer)
            self._commands[1].run()
            commands = (Command(buffer, _COMMANDS_BYTES * number) for number in range(count))
            slabs = device.submitter.slabs(Slab((counted.extent, 1, 1)), length, together)
            self._execute(zip(slabs, commands, strict=True))

    def _command_pass(
        self, counted: Counted, slab_length: int, count: int, buffer: moderngl.Buffer
    ) -> "BoundPass":
        declared, outputs = self._compiled.declared, self._outputs
        scattered = (declared[name] for name in outputs if isinstance(outputs[name], Scatter))
        inputs = {
            "counter": counted.array,
            "times": counted.times,
            "per": counted.per,
            "slab_length": slab_length,
            "group_size": GROUP_SIZE,
            "points_each": next((output.elements for output in scattered), 1),
        }
        code = Pass("gl/indirect.pass.glsl")
        return self._device.runner.bind(code, count, inputs, {"commands": buffer})

    @abstractmethod
    def _bind_outputs(self) -> None:
        """Prepare whatever the outputs need that is the same for every slab."""

    @abstractmethod
    def _execute(self, slabs: Slabs) -> None: ...


def slab_inputs(slab: Slab) -> dict[str, Any]:
    return {"mc_slab_first": slab.first, "mc_slab_corner": slab.corner, "mc_slab_size": slab.size}
