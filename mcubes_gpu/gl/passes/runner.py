"""Compiling a pass and binding it.

It runs as a compute shader where there is OpenGL 4.3, and as transform feedback on 4.1. What those
share is here.
"""

import re
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

from mcubes_gpu.core import SHADERS
from mcubes_gpu.gl.binding import Inputs
from mcubes_gpu.gl.glsl import Code, Defines, compose
from mcubes_gpu.gl.passes.bound import BoundPass, Compiled, Declaration, Declarations
from mcubes_gpu.gl.passes.definition import RUNS, Counted, Extent, Outputs, Pass, Runs
from mcubes_gpu.gl.slabs import Pace, Slab

if TYPE_CHECKING:
    from mcubes_gpu.gl.device import Device

_SLAB_STEP = 256  # a slab's place in a buffer must be aligned to as many bytes
_OUTPUT = re.compile(r"\bOUTPUT\s+(\w+)\s+(\w+)\s*(?:\[(\w+)\])?\s*;")


class Runner(ABC):
    """Compiles and binds passes in the way that a device can run them."""

    name: ClassVar[str]
    frame: ClassVar[str]  # the file with main()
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
        if self._runs_inline(code, slab):
            defines["MC_INLINE"] = 1
        key = (code.file, code.appendix, *defines.items(), *outputs, *map(type, outputs.values()))
        compiled = self._device.programs.get(key, lambda: self._compiled(code, defines, outputs))
        return self.bound_pass(self._device, code, compiled, slab, inputs, outputs)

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
        program = device.programs.link({self._stage(defines): source}, self._varyings(declared))
        max_slab = self._max_slab(declared, outputs)
        if code.has_loops:
            max_slab = min(max_slab, device.sizes.looping_slab)
        steps = max(max_slab // _SLAB_STEP, 1)
        return Compiled(program, declared, steps * _SLAB_STEP, "MC_INLINE" in defines, Pace())

    def _runs_inline(self, code: Pass, extent: Slab | Counted) -> bool:
        return False

    def _stage(self, defines: Defines) -> str:
        return "vert"

    def _run_defines(self, runs: Runs) -> Defines:
        return {}

    def _varyings(self, declared: Declarations) -> list[str]:
        return []

    @abstractmethod
    def _frame_defines(self, declared: Declarations, outputs: Outputs) -> Defines: ...

    @abstractmethod
    def _max_slab(self, declared: Declarations, outputs: Outputs) -> int:
        """The most invocations that the device's limits allow in one slab."""


def _as_slab(extent: Extent | Slab) -> Slab | Counted:
    """All the invocations, unless only the GPU knows how many there are."""
    if isinstance(extent, int):
        return Slab((extent, 1, 1))
    if isinstance(extent, Counted):
        return Slab((extent.extent, 1, 1)) if extent.is_known else extent
    return extent if isinstance(extent, Slab) else Slab(extent)
