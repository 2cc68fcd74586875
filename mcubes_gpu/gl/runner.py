"""Compiling a pass and cutting it into slabs.

It runs as a compute shader where there is OpenGL 4.3, and as transform feedback on 4.1. What those
share is here.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import moderngl

from mcubes_gpu.core import SHADERS
from mcubes_gpu.gl.glsl import Code, Defines, compose
from mcubes_gpu.gl.passes import RUNS, Counted, Outputs, Pass, Runs, Scatter
from mcubes_gpu.gl.program import Inputs, Program
from mcubes_gpu.gl.slabs import FRAME_SLABS, Pace, Slab

if TYPE_CHECKING:
    from mcubes_gpu.gl.device import Device

GROUP_SIZE = 256  # of a compute shader
_COMMANDS_BYTES = 48
_MAX_SLAB = 1 << 19  # invocations
_SLABS_TOGETHER = 32  # of our own passes, whose invocations are all short
_SLAB_STEP = 256  # a slab's place in a buffer must be aligned to as many bytes
_OUTPUT = re.compile(r"\bOUTPUT\s+(\w+)\s+(\w+)\s*(?:\[(\w+)\])?\s*;")


class Command(NamedTuple):
    """Where shaders/gl/indirect.pass.glsl has put a slab's three commands, in bytes."""

    buffer: moderngl.Buffer
    dispatch: int
    draw: int
    points: int  # that draws the entries of a scatter


Slabs = Iterator[tuple[Slab, Command | None]]  # with a command, only its start may be run


class Declaration(NamedTuple):
    """An `OUTPUT type name[length];`"""

    type: str
    is_array: bool
    elements: int
    size: int  # of them all, in bytes

    @classmethod
    def of(cls, kind: str, length: int | None) -> "Declaration":
        components = int(kind[-1]) if "vec" in kind else 1
        return cls(kind, length is not None, length or 1, 4 * components * (length or 1))


Declarations = Mapping[str, Declaration]


class Compiled(NamedTuple):
    program: Program
    declared: Declarations  # the outputs in use, in the order of the source
    max_slab: int
    pace: Pace

    def release(self) -> None:
        self.program.release()


class Runner(ABC):
    name: ClassVar[str]
    frame: ClassVar[str]  # the file with main()
    stage: ClassVar[str]
    longest_run: ClassVar[int]
    max_slab_bytes: ClassVar[int]  # of one output

    def __init__(self, device: "Device") -> None:
        self._device = device

    def run(
        self,
        code: Pass,
        whole: Slab,
        by_place: bool,
        inputs: Inputs,
        outputs: Outputs,
        counted: Counted | None = None,
    ) -> None:
        device, defines = self._device, {**code.defines, "MC_BY_PLACE": int(by_place)}
        if counted is not None:
            defines |= {"MC_COUNT_TIMES": counted.times, "MC_COUNT_PER": counted.per}
            inputs = {**inputs, "mc_counter": counted.array}
        if isinstance(runs := outputs.get(RUNS), Runs):
            defines |= {"MC_RUN_AXIS": runs.axis, **self._run_defines(runs)}
            inputs = {**inputs, "mc_run_length": runs.length, "mc_run_phase": runs.phase}
        key = (code.file, code.appendix, *defines.items(), *outputs, *map(type, outputs.values()))
        compiled = device.programs.get(key, lambda: self._compiled(code, defines, outputs))
        submitter, limit = device.submitter, compiled.max_slab
        if counted is not None and not counted.is_known:
            self._run_indirectly(code, compiled, counted, inputs, outputs)
            return
        if code.appendix is None:
            slabs = submitter.slabs(whole, limit, _SLABS_TOGETHER)
        else:
            slabs = submitter.paced(whole, limit, compiled.pace, code.calls)
        self._execute(compiled, ((slab, None) for slab in slabs), inputs, outputs)

    def _run_indirectly(
        self, code: Pass, compiled: Compiled, counted: Counted, inputs: Inputs, outputs: Outputs
    ) -> None:
        """Issue every slab that there could be. The GPU writes their commands, mostly for none."""
        device, length, together = self._device, compiled.max_slab, _SLABS_TOGETHER
        if code.appendix is not None:
            length, together = compiled.pace.slab_length(length, code.calls), FRAME_SLABS
        scattered = (compiled.declared[n] for n in outputs if isinstance(outputs[n], Scatter))
        given = {
            "counter": counted.array,
            "times": counted.times,
            "per": counted.per,
            "slab_length": length,
            "group_size": GROUP_SIZE,
            "points_each": next((output.elements for output in scattered), 1),
        }
        count = -(-counted.extent // length)
        with device.arena() as arena:
            buffer = arena.buffer(_COMMANDS_BYTES * count)
            device.run(Pass("gl/indirect.pass.glsl"), count, given, {"commands": buffer})
            starts = range(0, _COMMANDS_BYTES * count, _COMMANDS_BYTES)
            commands = (Command(buffer, at, at + 16, at + 32) for at in starts)
            slabs = device.submitter.slabs(Slab((counted.extent, 1, 1)), length, together)
            self._execute(compiled, zip(slabs, commands, strict=True), inputs, outputs)

    def release(self) -> None:  # noqa: B027
        """Free what this keeps on the device."""

    def _compiled(self, code: Pass, defines: Defines, outputs: Outputs) -> Compiled:
        device, files = self._device, (code.file, self.frame)
        text = "".join(Code.read(SHADERS / file).text for file in files)
        declared = {
            name: Declaration.of(kind, int(defines.get(length, length)) if length else None)
            for kind, name, length in _OUTPUT.findall(text)
            if name in outputs
        }
        defines = {**device.defines, **defines, **self._frame_defines(declared, outputs)}
        source = compose(files, device.capabilities.glsl_version, defines, code.appendix)
        program = device.programs.link({self.stage: source}, self._varyings(declared))
        widest = max((declaration.size for declaration in declared.values()), default=1)
        fitting = self.max_slab_bytes // widest // _SLAB_STEP * _SLAB_STEP
        return Compiled(program, declared, min(_MAX_SLAB, fitting), Pace())

    def _run_defines(self, runs: Runs) -> Defines:
        return {}

    def _varyings(self, declared: Declarations) -> list[str]:
        return []

    @abstractmethod
    def _frame_defines(self, declared: Declarations, outputs: Outputs) -> Defines: ...

    @abstractmethod
    def _execute(self, compiled: Compiled, slabs: Slabs, inputs: Inputs, outputs: Outputs) -> None:
        """Whatever is issued afterwards must see the outputs."""


def slab_inputs(slab: Slab) -> dict[str, Any]:
    """For shaders/gl/pass.glsl."""
    return {"mc_slab_first": slab.first, "mc_slab_corner": slab.corner, "mc_slab_size": slab.size}
