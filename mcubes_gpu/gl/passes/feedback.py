"""Passes as vertex shaders, for OpenGL 4.1, which has no compute shaders and no image stores.

Transform feedback records a slab's outputs in buffers, and the GPU then moves them to where they
belong. So a pass may read the texture that it writes, as a fragment shader may not.
"""

import functools
from collections.abc import Mapping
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
    Offset,
    Outputs,
    Pass,
    Runs,
    Scatter,
    Tally,
    Target,
    Texels,
    as_offset,
)
from mcubes_gpu.gl.passes.runner import Runner
from mcubes_gpu.gl.program import Program
from mcubes_gpu.gl.slabs import Slab, Triple

_MAX_OUTPUTS = 4  # of a pass: as many buffers as any device records into
_SCATTER = ("gl/scatter.vert.glsl", "gl/scatter.frag.glsl")
_SCATTER_TEXELS = ("gl/scatter_texels.vert.glsl", "gl/scatter_texels.geom.glsl", _SCATTER[1])

_Indirect = tuple[moderngl.Buffer, int] | None  # a draw's command, in place of its count


class _Bins:
    """A tally while it is being taken. Only floats can be blended."""

    def __init__(self, arena: Arena, tally: Tally) -> None:
        self.tally, self.sums = tally, arena.array(tally.bins, dtype="f4")
        self.sums.write(bytes(4 * self.sums.width * self.sums.height))


class _Recordings(BoundPass):
    @property
    def _staging(self) -> list[moderngl.Buffer]:
        return cast(FeedbackRunner, self._device.runner).staging

    def _execute(self, slabs: Slabs) -> None:
        program, declared = self._compiled.program, self._compiled.declared
        with self._device.arena() as arena:
            targets = {name: _with_bins(arena, self._outputs[name]) for name in declared}
            for slab, command in slabs:
                self.binding.apply()  # delivering the last slab may have displaced its textures
                program.bind(slab_inputs(slab))
                self._record(program, slab, command, declared, targets)
                # Runs are declared last. Placing them takes a pass, and so the staging buffers.
                for number, (name, declaration) in enumerate(declared.items()):
                    self._deliver(self._staging[number], slab, command, declaration, targets[name])
            for target in targets.values():
                if isinstance(target, _Bins):
                    (buffer, bins), sums = target.tally, {"sums": target.sums}
                    code = Pass("gl/tally.pass.glsl")
                    self._device.runner.bind(code, bins, sums, {"count": buffer}).run()

    def _record(
        self,
        program: Program,
        slab: Slab,
        command: Command | None,
        declared: Declarations,
        targets: Mapping[str, Target | _Bins],
    ) -> None:
        gl = self._device.gl
        for number, (name, declaration) in enumerate(declared.items()):
            buffer, first = targets[name], slab.first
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
        target: Target | _Bins,
    ) -> None:
        first, count = slab.first * declaration.elements, slab.length * declaration.elements
        points = command and (command.buffer, command.points)
        match target:
            case moderngl.Texture() | Offset():
                array, start = as_offset(target)
                self._device.copy(staged, 0, Offset(array, start + first), count)
            case moderngl.Texture3D():
                target.write(staged, viewport=(*slab.corner, *slab.size))
            case Scatter(array):
                self._scatter(staged, "4u4", count, points, array, {})
            case Texels(volume):
                self._scatter_texels(staged, slab.length, points, volume)
            case _Bins():
                self._scatter(staged, "u4", count, points, target.sums, state.ADDING)
            case Runs():
                self._place_runs(staged, slab, target)

    def _scatter(
        self,
        entries: moderngl.Buffer,
        layout: str,
        count: int,
        command: _Indirect,
        array: moderngl.Texture,
        blending: state.GlState,
    ) -> None:
        """Draw each entry as a point on its texel."""
        program = self._device.program(*_SCATTER, defines={"TALLY": int(bool(blending))})
        viewport = (array.width, array.height + 1)
        program.bind({"viewport": viewport})
        with self._device.canvas.into(array, {**blending, state.VIEWPORT: (0, 0, *viewport)}):
            self._use(program, program.always_reading((entries, layout, "entry")))
            self._draw_points(count, command)

    def _scatter_texels(
        self, entries: moderngl.Buffer, count: int, command: _Indirect, volume: moderngl.Texture3D
    ) -> None:
        program = self._device.program(*_SCATTER_TEXELS, defines={"TALLY": 0})
        program.bind({"viewport": volume.size[:2]})
        with self._device.canvas.into(volume, {}):
            self._use(program, program.always_reading((entries, "4u4 4u4", "place", "entry")))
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
        """Each texel that the slab's runs cover looks itself up among them."""
        start = slab.corner[runs.axis] * runs.length - runs.phase
        low = max(start, 0)
        high = min(start + slab.size[runs.axis] * runs.length, runs.volume.size[runs.axis])
        covered = Slab(_with(slab.size, runs.axis, high - low), _with(slab.corner, runs.axis, low))
        with self._device.arena() as arena:
            texels = arena.array(self._device.sizes.slab_bytes // 16, components=4)
            self._device.copy(staged, 0, Offset(texels, 0), slab.length * runs.length)
            inputs = {
                "texels": texels,
                "first_texel": _with(slab.corner, runs.axis, start),
                "run_counts": slab.size,
                "run_size": _with((1, 1, 1), runs.axis, runs.length),
            }
            code, outputs = Pass("gl/runs.pass.glsl"), {"texel": runs.volume}
            self._device.runner.bind(code, covered, inputs, outputs).run()


class FeedbackRunner(Runner):
    name, frame = "transform feedback", "gl/feedback.glsl"
    bound_pass = _Recordings
    longest_run = 10  # texels: a vertex has room for 16, with any other outputs

    def release(self) -> None:
        for buffer in vars(self).pop("staging", ()):
            buffer.release()

    @functools.cached_property
    def staging(self) -> list[moderngl.Buffer]:
        ctx, size = self._device.ctx, self._device.sizes.slab_bytes
        return [ctx.buffer(reserve=size, dynamic=True) for _ in range(_MAX_OUTPUTS)]

    def _run_defines(self, runs: Runs) -> Defines:
        return {"MC_RUN_LENGTH": runs.length}

    def _varyings(self, declared: Declarations) -> list[str]:
        return [word for name in declared for word in ("gl_NextBuffer", name)][1:]

    def _frame_defines(self, declared: Declarations, outputs: Outputs) -> Defines:
        return {"OUTPUT": "flat out"}

    def _max_slab(self, declared: Declarations, outputs: Outputs) -> int:
        widest = max((declaration.size for declaration in declared.values()), default=1)
        return min(self._device.sizes.slab, self._device.sizes.slab_bytes // widest)


def _with_bins(arena: Arena, target: Target) -> Target | _Bins:
    return _Bins(arena, target) if isinstance(target, Tally) else target


def _with(triple: Triple, axis: int, value: int) -> Triple:
    x, y, z = (value if along == axis else old for along, old in enumerate(triple))
    return x, y, z
