"""Compiling and binding a pass, as far as both kinds of runner do it alike."""

import re
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

from mcubes_gpu.core import SHADERS
from mcubes_gpu.gl.binding import Inputs
from mcubes_gpu.gl.glsl import Code, Defines, compose
from mcubes_gpu.gl.program import AppendedProgram, Program
from mcubes_gpu.gl.slabs import Pace, Slab

from .bound import BoundPass, Compiled, Declaration, Declarations
from .definition import RUNS, Counted, Extent, Outputs, Pass, Runs

if TYPE_CHECKING:
    from mcubes_gpu.gl.device import Device

_ALIGNMENT = 256  # a slab's offset in a buffer must be a multiple of this many bytes
_OUTPUT = re.compile(r"\bOUTPUT\s+(\w+)\s+(\w+)\s*(?:\[(\w+)\])?\s*;")


class Runner(ABC):
    name: ClassVar[str]
    stage: ClassVar[str]
    main_file: ClassVar[str]
    longest_run: ClassVar[int]
    bound_pass: ClassVar[type[BoundPass]]

    def __init__(self, device: "Device") -> None:
        self._device = device

    def bind(
        self, code: Pass, extent: Extent | Slab, inputs: Inputs, outputs: Outputs
    ) -> BoundPass:
        defines = {**code.defines, "MC_BY_PLACE": int(not isinstance(extent, int | Counted))}
        if isinstance(extent, Counted):
            defines |= {"MC_COUNT_TIMES": extent.times, "MC_COUNT_PER": extent.per}
            inputs = {**inputs, "mc_counter": extent.array}
        if isinstance(runs := outputs.get(RUNS), Runs):
            defines |= {"MC_RUN_AXIS": runs.axis, **self._run_defines(runs)}
            inputs = {**inputs, "mc_run_length": runs.length, "mc_run_phase": runs.phase}
        slab = _as_slab(extent)
        is_short = isinstance(slab, Slab) and slab.length <= self._device.inline_invocations
        if is_short and code.appendix is None:
            defines["MC_INLINE"] = 1
        key = (code.file, code.appendix, *defines.items(), *outputs, *map(type, outputs.values()))
        compiled = self._device.programs.get(key, lambda: self._compile(code, defines, outputs))
        return self.bound_pass(self._device, code, compiled, slab, inputs, outputs)

    def release(self) -> None:  # noqa: B027
        """Free the runner's GPU memory."""

    def _compile(self, code: Pass, defines: Defines, outputs: Outputs) -> Compiled:
        device, files = self._device, (code.file, self.main_file)
        text = "".join(Code.read(SHADERS / file).text for file in files)
        declared = {
            name: Declaration.of(kind, int(defines.get(length, length)) if length else None)
            for kind, name, length in _OUTPUT.findall(text)
            if name in outputs
        }
        defines = {**device.defines, **defines, **self._main_defines(declared, outputs)}
        source = compose(files, device.capabilities.glsl_version, defines, code.appendix)
        is_inline = "MC_INLINE" in defines
        stages = {"vert" if is_inline else self.stage: source}
        kind = Program if code.appendix is None else AppendedProgram
        program = device.programs.link(stages, self._varyings(declared), kind)
        max_slab = self._max_slab(declared, outputs)
        if code.has_loops:
            max_slab = min(max_slab, device.sizes.looping_slab)
        steps = max(max_slab // _ALIGNMENT, 1)
        return Compiled(program, declared, steps * _ALIGNMENT, is_inline, Pace())

    def _run_defines(self, runs: Runs) -> Defines:
        return {}

    def _varyings(self, declared: Declarations) -> list[str]:
        return []

    @abstractmethod
    def _main_defines(self, declared: Declarations, outputs: Outputs) -> Defines: ...

    @abstractmethod
    def _max_slab(self, declared: Declarations, outputs: Outputs) -> int: ...


def _as_slab(extent: Extent | Slab) -> Slab | Counted:
    """Return one slab of all the invocations, unless only the GPU knows their number."""
    if isinstance(extent, int):
        return Slab((extent, 1, 1))
    if isinstance(extent, Counted):
        return Slab((extent.extent, 1, 1)) if extent.is_known else extent
    return extent if isinstance(extent, Slab) else Slab(extent)
