"""Passes as compute shaders, which store their own outputs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import moderngl

from mcubes_gpu.gl import raw
from mcubes_gpu.gl.barriers import AFTER_BUFFERS, AFTER_TEXTURES
from mcubes_gpu.gl.binding import Binding, Span
from mcubes_gpu.gl.glsl import Defines
from mcubes_gpu.gl.program import Program
from mcubes_gpu.gl.raw import Raw
from mcubes_gpu.gl.sizes import GROUP_SIZE
from mcubes_gpu.gl.slabs import Slab

from .bound import BoundPass, Declarations, Slabs, slab_inputs
from .definition import RUNS, Offset, Outputs, Scatter, Tally, Texels, as_offset
from .runner import Runner

_Launch = tuple[Binding, Callable[[], None]]  # a slab's own inputs, and the call that starts it
_KEPT_SLABS = 64  # slabs whose launches a pass caches for its next run
_MACROS = {
    moderngl.Texture: "MC_TO_ARRAY",
    Offset: "MC_TO_ARRAY",
    moderngl.Texture3D: "MC_TO_VOLUME",
    moderngl.Buffer: "MC_TO_BUFFER",
    Scatter: "MC_TO_SCATTER",
    Texels: "MC_TO_TEXELS",
    Tally: "MC_TO_TALLY",
}


class _ComputePass(BoundPass):
    def _bind_outputs(self) -> None:
        outputs = self._outputs
        self._buffers: dict[str, moderngl.Buffer] = {}
        self._tallies = [dest for dest in outputs.values() if isinstance(dest, Tally)]
        self._launches: dict[Slab, _Launch] = {}
        # A pass with no outputs makes its own stores, of either kind.
        self._barrier_bits = 0 if outputs else AFTER_TEXTURES | AFTER_BUFFERS
        inputs: dict[str, Any] = {}
        for name, dest in outputs.items():
            if isinstance(dest, moderngl.Buffer):
                self._buffers[name] = dest
            elif isinstance(dest, Offset | moderngl.Texture):
                inputs[f"mc_to_{name}"], inputs[f"mc_first_{name}"] = as_offset(dest)
            else:
                inputs[f"mc_to_{name}"] = dest[0] if isinstance(dest, tuple) else dest
            is_buffer = isinstance(dest, moderngl.Buffer | Tally)
            self._barrier_bits |= AFTER_BUFFERS if is_buffer else AFTER_TEXTURES
        self.binding.update(inputs)

    def _execute(self, slabs: Slabs) -> None:
        gl, ctx, program = self._device.gl, self._device.ctx, self._compiled.program
        self._device.barriers.wait_for_other_work()
        for buffer, bins in self._tallies:
            buffer.write(bytes(4 * bins))
        self.binding.apply()
        for slab, command in slabs:
            binding, launch = self._launches.get(slab) or self._prepare(slab)
            binding.apply()
            gl.UseProgram(program.name)
            if command is None:
                launch()
            else:
                gl.BindBuffer(raw.DISPATCH_INDIRECT_BUFFER, command.buffer.glo)
                gl.DispatchComputeIndirect(command.start)
            ctx.memory_barrier(self._barrier_bits)

    def _prepare(self, slab: Slab) -> _Launch:
        inputs, length, gl = slab_inputs(slab), slab.length, self._device.gl
        for name, buffer in self._buffers.items():
            size = self._compiled.declared[name].size
            inputs[f"mc_to_{name}"] = Span(buffer, slab.first * size, length * size)
        if self._compiled.is_inline:
            launch = partial(_draw_points, gl, self._compiled.program, length)
        else:
            launch = partial(gl.DispatchCompute, -(-length // _group_size(self._outputs)), 1, 1)
        prepared = Binding(self._compiled.program.slots, inputs), launch
        if len(self._launches) < _KEPT_SLABS:
            self._launches[slab] = prepared
        return prepared


class ComputeRunner(Runner):
    name, stage, main_file = "compute shaders", "comp", "gl/compute.glsl"
    bound_pass = _ComputePass
    longest_run = 2**31

    def _main_defines(self, declared: Declarations, outputs: Outputs) -> Defines:
        macros = (
            f"{_MACROS[type(outputs[name])]}({name}, {kind}, {count}, {element})"
            for name, (kind, is_array, count, _) in declared.items()
            for element in [f"{name}[i]" if is_array else name]
        )
        return {
            "OUTPUT": "",
            "MC_DESTINATIONS": " ".join(macros),
            "MC_STORES": " ".join(f"mc_store_{name}();" for name in declared),
            "MC_GROUP_SIZE": _group_size(outputs),
        }

    def _max_slab(self, declared: Declarations, outputs: Outputs) -> int:
        sizes = self._device.sizes
        buffers = [name for name in declared if isinstance(outputs[name], moderngl.Buffer)]
        widest = max((declared[name].size for name in buffers), default=1)
        return min(sizes.slab // GROUP_SIZE * _group_size(outputs), sizes.slab_bytes // widest)


def _draw_points(gl: Raw, program: Program, count: int) -> None:
    gl.BindVertexArray(program.no_attributes.glo)
    gl.DrawArrays(moderngl.POINTS, 0, count)


def _group_size(outputs: Outputs) -> int:
    """Return the work group size. Runs are few and long, so smaller groups balance better."""
    return 64 if RUNS in outputs else GROUP_SIZE
