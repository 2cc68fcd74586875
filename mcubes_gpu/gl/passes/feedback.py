"""Passes as vertex shaders, for OpenGL 4.1, which has no compute shaders and no image stores.

Transform feedback records a slab's outputs in buffers, and the GPU then moves them to their
destinations. So a pass may read the texture that it writes, which a fragment shader may not.
"""

from collections.abc import Mapping, Sequence
from typing import cast

import moderngl

from mcubes_gpu.gl import raw, state
from mcubes_gpu.gl.glsl import Defines
from mcubes_gpu.gl.memory import Arena
from mcubes_gpu.gl.passes.bound import (
    BoundPass,
    Command,
    Declaration,
    Declarations,
    Slabs,
    slab_inputs,
)
from mcubes_gpu.gl.passes.definition import (
    Destination,
    Offset,
    Outputs,
    Pass,
    Runs,
    Scatter,
    Tally,
    Texels,
    as_offset,
)
from mcubes_gpu.gl.passes.runner import Runner
from mcubes_gpu.gl.program import Program
from mcubes_gpu.gl.slabs import Slab, Triple

_MAX_OUTPUTS = 4  # every device can record into four buffers
_SCATTER = ("gl/scatter.vert.glsl", "gl/scatter.frag.glsl")
_SCATTER_TEXELS = ("gl/scatter_texels.vert.glsl", "gl/scatter_texels.geom.glsl", _SCATTER[1])

_Indirect = tuple[moderngl.Buffer, int] | None  # a draw's command, in place of its count


class _Bins:
    """A tally in progress, which is summed in floats because only those can be blended."""

    def __init__(self, arena: Arena, tally: Tally) -> None:
        self.tally, self.sums = tally, arena.array(tally.bins, dtype="f4")
        self.sums.write(bytes(4 * self.sums.width * self.sums.height))


class _FeedbackPass(BoundPass):
    def _bind_outputs(self) -> None:
        self._staging = cast(FeedbackRunner, self._device.runner).staging()

    def _execute(self, slabs: Slabs) -> None:
        program, declared = self._compiled.program, self._compiled.declared
        with self._device.arena() as arena:
            dests = {name: _with_bins(arena, self._outputs[name]) for name in declared}
            for slab, command in slabs:
                self.binding.apply()  # delivering the last slab may have displaced its textures
                program.bind(slab_inputs(slab))
                self._record(program, slab, command, declared, dests)
                # Runs are declared last, as the pass that places them reuses the staging buffers.
                for number, (name, declaration) in enumerate(declared.items()):
                    self._deliver(self._staging[number], slab, command, declaration, dests[name])
            for dest in dests.values():
                if isinstance(dest, _Bins):
                    (buffer, bins), sums = dest.tally, {"sums": dest.sums}
                    code = Pass("gl/tally.pass.glsl")
                    self._device.runner.bind(code, bins, sums, {"count": buffer}).run()

    def _record(
        self,
        program: Program,
        slab: Slab,
        command: Command | None,
        declared: Declarations,
        dests: Mapping[str, Destination | _Bins],
    ) -> None:
        gl = self._device.gl
        for number, (name, declaration) in enumerate(declared.items()):
            buffer, first = dests[name], slab.first
            if not isinstance(buffer, moderngl.Buffer):
                buffer, first = self._staging[number], 0
            extent = (first * declaration.size, slab.length * declaration.size)
            gl.BindBufferRange(raw.TRANSFORM_FEEDBACK_BUFFER, number, buffer.glo, *extent)
        with self._device.canvas.recording(len(declared)):
            self._use(program, program.no_attributes)
            gl.BeginTransformFeedback(moderngl.POINTS)
            self._draw_points(slab.length, command and (command.buffer, command.draw))
            gl.EndTransformFeedback()

    def _deliver(
        self,
        staged: moderngl.Buffer,
        slab: Slab,
        command: Command | None,
        declaration: Declaration,
        dest: Destination | _Bins,
    ) -> None:
        first, count = slab.first * declaration.elements, slab.length * declaration.elements
        points = command and (command.buffer, command.points)
        match dest:
            case moderngl.Texture() | Offset():
                array, start = as_offset(dest)
                self._device.copy(staged, 0, Offset(array, start + first), count)
            case moderngl.Texture3D():
                dest.write(staged, viewport=(*slab.corner, *slab.size))
            case Scatter(array):
                self._scatter(staged, "4u4", count, points, array, {})
            case Texels(volume):
                self._scatter_texels(staged, slab.length, points, volume)
            case _Bins():
                self._scatter(staged, "u4", count, points, dest.sums, state.ADDING)
            case Runs():
                self._place_runs(staged, slab, dest)

    def _scatter(
        self,
        entries: moderngl.Buffer,
        layout: str,
        count: int,
        command: _Indirect,
        array: moderngl.Texture,
        blending: state.GlState,
    ) -> None:
        program = self._device.program(*_SCATTER, defines={"TALLY": int(bool(blending))})
        viewport = (array.width, array.height + 1)
        program.bind({"viewport": viewport})
        with self._device.canvas.into(array, {**blending, state.VIEWPORT: (0, 0, *viewport)}):
            self._use(program, program.cached_array((entries, layout, "entry")))
            self._draw_points(count, command)

    def _scatter_texels(
        self, entries: moderngl.Buffer, count: int, command: _Indirect, volume: moderngl.Texture3D
    ) -> None:
        program = self._device.program(*_SCATTER_TEXELS, defines={"TALLY": 0})
        program.bind({"viewport": volume.size[:2]})
        with self._device.canvas.into(volume, {}):
            self._use(program, program.cached_array((entries, "4u4 4u4", "place", "entry")))
            self._draw_points(count, command)

    def _use(self, program: Program, array: moderngl.VertexArray) -> None:
        self._device.gl.BindVertexArray(array.glo)
        self._device.gl.UseProgram(program.name)

    def _draw_points(self, count: int, command: _Indirect) -> None:
        gl = self._device.gl
        if command is None:
            gl.DrawArrays(moderngl.POINTS, 0, count)
        else:
            gl.BindBuffer(raw.DRAW_INDIRECT_BUFFER, command[0].glo)
            gl.DrawArraysIndirect(moderngl.POINTS, command[1])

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
    name, main_file = "transform feedback", "gl/feedback.glsl"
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


def _with_bins(arena: Arena, dest: Destination) -> Destination | _Bins:
    return _Bins(arena, dest) if isinstance(dest, Tally) else dest


def _replace(triple: Triple, axis: int, value: int) -> Triple:
    x, y, z = (value if along == axis else old for along, old in enumerate(triple))
    return x, y, z
