"""A `GlslField` as a source, which the GPU evaluates straight into the texture."""

import copy
import functools
import math
from dataclasses import replace
from typing import Self

import numpy as np

from mcubes_gpu.core import Array, Box, Floats, InputError
from mcubes_gpu.core.box import slices
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.geometry import Grid
from mcubes_gpu.gl import Counted, Inputs, OpenDevice, Outputs, Painting, Pass, Tally, Texels
from mcubes_gpu.samples.lipschitz import TOP_SIDE, LipschitzBound, nodes_of
from mcubes_gpu.samples.nodes import NODE_SIDE, Nodes, centres_box
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.base import Field
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.search import what_to_try

_VERTEX_REACH = math.hypot(2, 1, 1)  # steps from a vertex to the furthest sample of its normal


class GlslSource(Field):
    def __init__(
        self,
        field: GlslField,
        grid: Grid,
        bound: LipschitzBound | None,
        ends: tuple[Floats, Floats] | None = None,  # the grid's, if they are known more exactly
    ) -> None:
        super().__init__(field.name, grid)
        self.parameters = field.parameters
        self.animated, self.up = field.animated, "y" if field.is_shadertoy else "z"
        self.skips_samples, self.has_colors = bound is not None, field.has_colors
        self._centre = np.zeros(3)  # what the passes that take points measure them from
        self._field, self._is_cropped = field, False
        self._one_at_a_time = False  # whether each sample needs an invocation of its own
        self._bound = bound and replace(bound, margin=bound.margin + _VERTEX_REACH)
        (low, high), last = ends or grid.extent(), np.subtract(grid.shape, 1)
        step = np.linalg.norm(grid.axes, axis=0)
        self._sampling = {"mc_low": low, "mc_high": high, "mc_step": step, "mc_last": last}

    @staticmethod
    def of(field: GlslField, options: SourceOptions, bound: LipschitzBound | None) -> "GlslSource":
        grid, low, high = options.cropped_grid(*options.corners(field.bounds))
        check_precision(grid)
        source = GlslSource(field, grid, bound, (low, high))
        source._is_cropped = options.crop is not None
        return source

    def fill(self, samples: VolumeTexture, settings: Settings, side: int = 1) -> None:
        """Evaluate the centres of the nodes that are `side` samples wide: at 1, the samples."""
        self._fill(samples, settings, side, self._resources(samples, side))

    def without_bound(self) -> Self:
        """Return a copy that evaluates every sample, and not only a narrow band."""
        other = copy.copy(self)
        other._bound, other.skips_samples = None, False
        return other

    def values_at(
        self, open_device: OpenDevice, settings: Settings, points: Array, offsets: Array
    ) -> Array:
        return self._field.evaluate(open_device(), self._uniforms(settings), points, offsets)

    def colors_at(self, open_device: OpenDevice, settings: Settings, points: Array) -> Array:
        return self._field.colors(open_device(), self._uniforms(settings), points.T)

    def painting(self, samples: VolumeTexture, settings: Settings) -> Painting | None:
        if not (field := self._field).has_colors:
            return None
        inputs = field.inputs(settings.time, settings.params), self._resources(samples, 1)
        return Painting(field.color_code, field.defines, *inputs, self._centre)

    def side_of(self, open_device: OpenDevice, box: Box, settings: Settings) -> str | None:
        if self._bound is None:
            return None
        device, nodes = open_device(), centres_box(box, TOP_SIDE)

        def top() -> Array:
            with device.arena() as arena:
                centres = VolumeTexture(device, arena, self, nodes)
                self.fill(centres, settings, TOP_SIDE)
                values = np.empty((*centres.shape[:2], 4 * centres.texture.width), np.float32)
                device.read(centres.texture, values)
            return values[slices(nodes_of(box, TOP_SIDE), nodes)]

        return self._bound.side_of(self.grid, device.call(top), settings.level)

    def why_empty(self, where: str, settings: Settings, open_device: OpenDevice) -> str:
        if self._bound is not None:
            return self._bound.why_empty(self.name, where)
        reason = super().why_empty(where, settings, open_device)
        within = functools.partial(GlslSource.of, self._field, bound=None)
        if not self._is_cropped and (flags := what_to_try(self, within, open_device, settings)):
            reason += f" Try {flags}."
        return reason

    def facts(self) -> dict[str, str]:
        listed = ", ".join(one.described(name) for name, one in self.parameters.items())
        facts = {"animated": "yes" if self.animated else "no", "parameters": listed or "none"}
        if self.has_colors:
            facts["vertex colours"] = "yes"
        if channels := ", ".join(self._field.channels):
            facts["channels"] = f"{channels}, read as black"
        return facts

    def _uniforms(self, settings: Settings) -> Inputs:
        return {**self._field.inputs(settings.time, settings.params), **self._sampling}

    def _resources(self, samples: VolumeTexture, side: int) -> Inputs:
        """Return the inputs that last as long as the texture does."""
        return {}

    def _fill(self, samples: VolumeTexture, settings: Settings, side: int, given: Inputs) -> None:
        near = None
        if self._bound is not None and side < TOP_SIDE:
            nodes = samples.nodes = samples.nodes or Nodes(samples)
            self._fill(nodes.centres, settings, NODE_SIDE * side, given)
            nodes.find_sides(self._bound.near_values(self.grid, NODE_SIDE * side, settings.level))
            if side > 1 or self.blur:
                nodes.inherit()
            near = nodes.near_texels()
        self._evaluate_fully(samples, settings, side, near, given)

    def _evaluate_fully(
        self,
        samples: VolumeTexture,
        settings: Settings,
        side: int,
        near: Counted | None,
        given: Inputs,
    ) -> None:
        """Evaluate the field, and check that llvmpipe has not cut its loops short.

        It allows an invocation 65,535 iterations. If four samples need more, each gets its own.
        The check waits for the device, so a frame on a GPU, which has no such limit, puts it off.
        """
        uniforms = self._field.inputs(settings.time, settings.params)
        evaluate = functools.partial(self._evaluate, samples, {**uniforms, **given}, side, near)
        may_wait = samples.device.submitter.may_wait or samples.device.capabilities.software
        checking = self._field.has_loops and may_wait
        samples.is_unchecked = self._field.has_loops and not checking
        while True:
            samples.filling.run((self, side, near, self._one_at_a_time), evaluate, uniforms)
            if not (checking and _is_cut_short(samples, near)):
                return
            if self._one_at_a_time:
                raise InputError(
                    f"The loops of {self.name} take over 65,000 rounds for a sample, and "
                    f"{samples.device.capabilities.renderer} would cut them short. Use fewer."
                )
            self._one_at_a_time = True

    def _evaluate(
        self, samples: VolumeTexture, uniforms: Inputs, side: int, near: Counted | None
    ) -> None:
        loops = self._field.has_loops
        defines: dict[str, int | str]
        defines = {"MC_HAS_LOOPS": int(loops), "MC_BY_SLOT": int(self._one_at_a_time)}
        defines |= _listed(near) | dict(self._field.defines)
        code = Pass("sources/evaluate.pass.glsl", defines, self._field.code, has_loops=loops)
        texture = samples.texture
        inputs = {
            **uniforms,
            **self._sampling,
            **_node_inputs(samples),
            "mc_start": samples.inputs["texture_start"],
            "mc_side": float(side),
            "mc_earlier": texture,
        }
        target: Outputs = {"mc_placed": Texels(texture)} if near else {"mc_samples": texture}
        for slot in range(4 if self._one_at_a_time else 1):
            samples.device.run(code, near or samples.texels, {**inputs, "mc_slot": slot}, target)


def check_precision(grid: Grid) -> None:
    (low, high), step = grid.extent(), abs(grid.axes).max(axis=1)
    if (step < np.maximum(np.maximum(abs(low), abs(high)) * 2.0**-23, 1e-37)).any():
        raise InputError(
            f"Scenes and formulas are evaluated in float32, which cannot tell {grid} "
            f"samples apart between {low} and {high}. Move the bounds nearer the origin, "
            f"lower the resolution, or use a Python function."
        )


def _is_cut_short(samples: VolumeTexture, near: Counted | None) -> bool:
    device, (width, height, depth) = samples.device, samples.texels
    with device.arena() as arena:
        inputs = {**_node_inputs(samples), **samples.inputs, "width": width}
        tally = Tally(arena.buffer(4), 1)
        tally.buffer.write(bytes(4))  # in case the pass has no invocations
        code = Pass("sources/cut_short.pass.glsl", _listed(near))
        device.run(code, near or (height, depth, 1), inputs, {"bin": tally})
        device.read(tally.buffer, count := np.empty(1, np.uint32))
    return bool(count[0])


def _node_inputs(samples: VolumeTexture) -> Inputs:
    return {} if samples.nodes is None else samples.nodes.inputs


def _listed(near: Counted | None) -> dict[str, int]:
    return {"MC_LISTED": 1} if near else {}
