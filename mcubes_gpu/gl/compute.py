"""Passes as compute shaders, which store their own outputs."""

from typing import Any

import moderngl

from mcubes_gpu.gl import raw
from mcubes_gpu.gl.glsl import Defines
from mcubes_gpu.gl.passes import RUNS, Offset, Outputs, Runs, Scatter, Tally, Texels, as_offset
from mcubes_gpu.gl.program import Inputs, Span
from mcubes_gpu.gl.runner import GROUP_SIZE, Compiled, Declarations, Runner, Slabs, slab_inputs

_MACROS = {
    moderngl.Texture: "MC_TO_ARRAY",
    Offset: "MC_TO_ARRAY",
    moderngl.Texture3D: "MC_TO_VOLUME",
    moderngl.Buffer: "MC_TO_BUFFER",
    Scatter: "MC_TO_SCATTER",
    Texels: "MC_TO_TEXELS",
    Tally: "MC_TO_TALLY",
}


class ComputeRunner(Runner):
    name, frame, stage = "compute shaders", "gl/compute.glsl", "comp"
    longest_run = 2**31
    max_slab_bytes = 1 << 24  # the smallest storage block allowed

    def _frame_defines(self, declared: Declarations, outputs: Outputs) -> Defines:
        targets = (
            f"{_MACROS[type(outputs[name])]}({name}, {kind}, {count}, {element})"
            for name, (kind, is_array, count, _) in declared.items()
            for element in [f"{name}[i]" if is_array else name]
        )
        return {
            "OUTPUT": "",
            "MC_TARGETS": " ".join(targets),
            "MC_STORES": " ".join(f"MC_STORE({name})" for name in declared),
            "MC_GROUP_SIZE": _group_size(outputs),
        }

    def _execute(self, compiled: Compiled, slabs: Slabs, inputs: Inputs, outputs: Outputs) -> None:
        program, declared, gl = compiled.program, compiled.declared, self._device.gl
        self._device.barrier()  # a draw or a copy may still be reading what this overwrites
        lasting = {**inputs, **_targets(outputs)}
        for slab, command in slabs:
            changing = slab_inputs(slab)
            for name, target in outputs.items():
                if isinstance(target, moderngl.Buffer):
                    size = declared[name].size
                    changing[f"mc_to_{name}"] = Span(target, slab.first * size, slab.length * size)
            program.bind(changing if slab.first else lasting | changing)
            gl.UseProgram(program.linked.glo)
            if command is None:
                gl.DispatchCompute(-(-slab.length // _group_size(outputs)), 1, 1)
            else:
                gl.BindBuffer(raw.DISPATCH_INDIRECT_BUFFER, command.buffer.glo)
                gl.DispatchComputeIndirect(command.dispatch)
            self._device.barrier()


def _group_size(outputs: Outputs) -> int:
    """Runs are few and long, so smaller groups share them out better."""
    return 64 if RUNS in outputs else GROUP_SIZE


def _targets(outputs: Outputs) -> Inputs:
    """What the stores need that is the same for every slab."""
    inputs: dict[str, Any] = {}
    for name, target in outputs.items():
        match target:
            case moderngl.Texture() | Offset():
                inputs[f"mc_to_{name}"], inputs[f"mc_first_{name}"] = as_offset(target)
            case (
                (moderngl.Texture3D() as texture)
                | Scatter(texture)
                | Texels(texture)
                | Runs(texture)
            ):
                inputs[f"mc_to_{name}"] = texture
            case Tally(buffer, bins):
                buffer.write(bytes(4 * bins))
                inputs[f"mc_to_{name}"] = buffer
    return inputs
