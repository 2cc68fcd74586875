"""Passes as vertex shaders, for OpenGL 4.1, which has no compute shaders and no image stores.

Transform feedback records a slab's outputs in buffers, and the GPU then moves them to their
destinations. So a pass may read the texture that it writes, which a fragment shader may not.
"""

from collections.abc import Sequence
from typing import cast

import moderngl

from mcubes_gpu.gl import raw, state
from mcubes_gpu.gl.glsl import Defines
from mcubes_gpu.gl.program import Program
from mcubes_gpu.gl.slabs import Slab, Triple

from .bound import (
    DRAW_COMMAND,
    POINTS_COMMAND,
    BoundPass,
    Command,
    Declarations,
    Slabs,
    slab_inputs,
)
from .definition import (
    Offset,
    Outputs,
    Pass,
    Runs,
    Scatter,
    Tally,
    Texels,
    as_offset,
)
from .runner import Runner

_MAX_OUTPUTS = 4  # every device can record into four buffers
_SCATTER = ("gl/scatter.vert.glsl", "gl/scatter.frag.glsl")
_SCATTER_TEXELS = ("gl/scatter_texels.vert.glsl", "gl/scatter_texels.geom.glsl", _SCATTER[1])


class _FeedbackPass(BoundPass):
    def _bind_outputs(self) -> None:
        self._staging = cast(FeedbackRunner, self._device.runner).staging()

    def _execute(self, slabs: Slabs) -> None:
        tallies = {name: dest for name, dest in self._outputs.items() if isinstance(dest, Tally)}
        with self._device.arena() as arena:
            # A tally is summed in floats, because only those can be blended.
            self._sums = {name: arena.array(one.bins, dtype="f4") for name, one in tallies.items()}
            for sums in self._sums.values():
                sums.write(bytes(4 * sums.width * sums.height))
            for slab, command in slabs:
                self._record(slab, command)
                # Runs are declared last, as the pass that places them reuses the staging buffers.
                for name, staged in zip(self._compiled.declared, self._staging, strict=False):
                    self._deliver(name, staged, slab, command)
            for name, (buffer, bins) in tallies.items():
                code, inputs = Pass("gl/tally.pass.glsl"), {"sums": self._sums[name]}
                self._device.runner.bind(code, bins, inputs, {"count": buffer}).run()

    def _record(self, slab: Slab, command: Command | None) -> None:
        gl, program, declared = self._device.gl, self._compiled.program, self._compiled.declared
        self.binding.apply()  # delivering the last slab may have displaced its textures
        program.bind(slab_inputs(slab))
        for number, (name, declaration) in enumerate(declared.items()):
            buffer, first = self._outputs[name], slab.first
            if not isinstance(buffer, moderngl.Buffer):
                buffer, first = self._staging[number], 0
            extent = (first * declaration.size, slab.length * declaration.size)
            gl.BindBufferRange(raw.TRANSFORM_FEEDBACK_BUFFER, number, buffer.glo, *extent)
        with self._device.canvas.recording(len(declared)):
            self._use(program, program.no_attributes)
            gl.BeginTransformFeedback(moderngl.POINTS)
            self._draw_points(slab.length, command, DRAW_COMMAND)
            gl.EndTransformFeedback()

    def _deliver(
        self, name: str, staged: moderngl.Buffer, slab: Slab, command: Command | None
    ) -> None:
        elements = self._compiled.declared[name].elements
        first, count = slab.first * elements, slab.length * elements
        match dest := self._outputs[name]:
            case moderngl.Texture() | Offset():
                array, start = as_offset(dest)
                self._device.copy(staged, 0, Offset(array, start + first), count)
            case moderngl.Texture3D():
                dest.write(staged, viewport=(*slab.corner, *slab.size))
            case Scatter(array):
                self._scatter(staged, count, command, array, is_tally=False)
            case Tally():
                self._scatter(staged, count, command, self._sums[name], is_tally=True)
            case Texels(volume):
                program = self._device.program(*_SCATTER_TEXELS, defines={"TALLY": 0})
                program.bind({"viewport": volume.size[:2]})
                with self._device.canvas.into(volume, {}):
                    self._use(program, program.cached_array((staged, "4u4 4u4", "place", "entry")))
                    self._draw_points(slab.length, command, POINTS_COMMAND)
            case Runs():
                self._place_runs(staged, slab, dest)

    def _scatter(
        self,
        entries: moderngl.Buffer,
        count: int,
        command: Command | None,
        array: moderngl.Texture,
        is_tally: bool,
    ) -> None:
        layout, blending = ("u4", state.ADDING) if is_tally else ("4u4", {})
        program = self._device.program(*_SCATTER, defines={"TALLY": int(is_tally)})
        viewport = (array.width, array.height + 1)
        program.bind({"viewport": viewport})
        with self._device.canvas.into(array, {**blending, state.VIEWPORT: (0, 0, *viewport)}):
            self._use(program, program.cached_array((entries, layout, "entry")))
            self._draw_points(count, command, POINTS_COMMAND)

    def _use(self, program: Program, array: moderngl.VertexArray) -> None:
        self._device.gl.BindVertexArray(array.glo)
        self._device.gl.UseProgram(program.name)

    def _draw_points(self, count: int, command: Command | None, offset: int) -> None:
        gl = self._device.gl
        if command is None:
            gl.DrawArrays(moderngl.POINTS, 0, count)
        else:
            gl.BindBuffer(raw.DRAW_INDIRECT_BUFFER, command.buffer.glo)
            gl.DrawArraysIndirect(moderngl.POINTS, command.start + offset)

    def _place_runs(self, staged: moderngl.Buffer, slab: Slab, runs: Runs) -> None:
        """Store recorded runs by a gather, in which each covered texel looks up its value."""
        volume, axis, length, phase = runs
        start = slab.corner[axis] * length - phase
        low = max(start, 0)
        high = min(start + slab.size[axis] * length, volume.size[axis])
        covered = Slab(_replace(slab.size, axis, high - low), _replace(slab.corner, axis, low))
        with self._device.arena() as arena:
            texels = arena.array(self._device.sizes.slab_bytes // 16, components=4)
            self._device.copy(staged, 0, Offset(texels, 0), slab.length * length)
            inputs = {
                "texels": texels,
                "first_texel": _replace(slab.corner, axis, start),
                "run_counts": slab.size,
                "run_size": _replace((1, 1, 1), axis, length),
            }
            code, outputs = Pass("gl/runs.pass.glsl"), {"texel": volume}
            self._device.runner.bind(code, covered, inputs, outputs).run()


class FeedbackRunner(Runner):
    name, stage, main_file = "transform feedback", "vert", "gl/feedback.glsl"
    bound_pass = _FeedbackPass
    longest_run = 10  # texels; a vertex has room for 16, counting its other outputs
    _staging: Sequence[moderngl.Buffer] = ()

    def release(self) -> None:
        for buffer in self._staging:
            buffer.release()
        self._staging = ()

    def staging(self) -> Sequence[moderngl.Buffer]:
        if not self._staging:
            ctx, size = self._device.ctx, self._device.sizes.slab_bytes
            self._staging = [ctx.buffer(reserve=size, dynamic=True) for _ in range(_MAX_OUTPUTS)]
        return self._staging

    def _run_defines(self, runs: Runs) -> Defines:
        return {"MC_RUN_LENGTH": runs.length}

    def _varyings(self, declared: Declarations) -> list[str]:
        return [word for name in declared for word in ("gl_NextBuffer", name)][1:]

    def _main_defines(self, declared: Declarations, outputs: Outputs) -> Defines:
        return {"OUTPUT": "flat out"}

    def _max_slab(self, declared: Declarations, outputs: Outputs) -> int:
        widest = max((declaration.size for declaration in declared.values()), default=1)
        return min(self._device.sizes.slab, self._device.sizes.slab_bytes // widest)


def _replace(triple: Triple, axis: int, value: int) -> Triple:
    x, y, z = (value if along == axis else old for along, old in enumerate(triple))
    return x, y, z
