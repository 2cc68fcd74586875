"""A field in GLSL as a source. Scenes and formulas both come to this."""

import functools
import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from mcubes_gpu.core import SHADERS, Array, Box, InputError, clamp32
from mcubes_gpu.core.box import slices
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.geometry import Bounds, Resolution
from mcubes_gpu.gl import Code, Counted, Device, Inputs, Outputs, Pass, Tally, Texels, run_over_rows
from mcubes_gpu.parallel.sparse import as_texels
from mcubes_gpu.samples.lipschitz import TOP_SIDE, LipschitzBound, nodes_of
from mcubes_gpu.samples.nodes import NODE_SIDE, Nodes, centres_box
from mcubes_gpu.samples.texture import VolumeTexture
from mcubes_gpu.sources.base import Range, Source
from mcubes_gpu.sources.options import Settings, SourceOptions
from mcubes_gpu.sources.search import what_to_try

_LOOP = re.compile(r"\b(for|while|value_noise|fractal_noise)\b")
_VERTEX_REACH = math.hypot(2, 1, 1)  # steps, within the box of samples that gives it its normal


class GlslSource(Source):
    def __init__(
        self, definition: GlslField, options: SourceOptions, promise: LipschitzBound | None
    ) -> None:
        grid, low, high = options.cropped_grid(*options.corners(definition.bounds))
        super().__init__(definition.name, grid)
        self._definition, self.parameters = definition, definition.parameters
        self.animated, self.files = definition.animated, definition.files
        self.ignored_parameters, self.has_field = definition.ignored_parameters, True
        self.is_unframed, self.up = definition.is_shadertoy, "y" if definition.is_shadertoy else "z"
        self._is_cropped = options.crop is not None
        self.checks_samples = _has_loops(definition.code)
        self._one_at_a_time, self._is_filtered = False, bool(options.blur)
        self.skips_samples = promise is not None
        self._promise = promise and replace(promise, margin=promise.margin + _VERTEX_REACH)
        step = self.grid.axes.diagonal()
        reach = np.maximum(abs(low), abs(high))
        if (step < np.maximum(reach * 2.0**-23, 1e-37)).any():
            raise InputError(
                f"Scenes and formulas are evaluated in float32, which cannot tell {self.grid} "
                f"samples apart between {low} and {high}. Move the bounds nearer the origin, "
                f"lower the resolution, or use a Python function."
            )
        self._sampling = {
            "mc_low": low,
            "mc_high": high,
            "mc_step": step,
            "mc_last": np.subtract(self.grid.shape, 1),
        }

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        self._fill(samples, settings, side=1)

    def values_at(
        self, open_device: Callable[[], Device], settings: Settings, points: Array, offsets: Array
    ) -> Array:
        device, rows = open_device(), {"mc_points": as_texels(points.T)}
        appendix, uniforms = self._definition.code, self._uniforms(settings)

        def probe(some: Array) -> Array:
            count = len(some)
            code = Pass("fields/probe.pass.glsl", {"MC_OFFSETS": count}, appendix, count)
            inputs = {**uniforms, "mc_offsets": some.tolist() if count > 1 else some[0]}
            (values,) = run_over_rows(device, code, inputs, rows, {"mc_values": ("f4", (count,))})
            return values.T

        if self.checks_samples:  # its loops may take all the rounds that an invocation has
            return device.call(lambda: np.vstack([probe(one[None]) for one in offsets.T]))
        return device.call(lambda: probe(offsets.T))

    def side_of(
        self, open_device: Callable[[], Device], box: Box, settings: Settings
    ) -> str | None:
        if self._promise is None:
            return None
        device, nodes = open_device(), centres_box(box, TOP_SIDE)

        def top() -> Array:
            with device.arena() as arena:
                centres = VolumeTexture(device, arena, self, nodes)
                self._fill(centres, settings, TOP_SIDE)
                values = np.empty((*centres.shape[:2], 4 * centres.texture.width), np.float32)
                device.read(centres.texture, values)
            return values[slices(nodes_of(box, TOP_SIDE), nodes)]

        return self._promise.side_of(self.grid, device.call(top), settings.level)

    def why_empty(self, where: str, value_range: Callable[[], Range]) -> str:
        if self._promise is not None:
            return self._promise.why_empty(self.name, where)
        channels = " and ".join(self._definition.channels)
        black = f" It reads {channels}, and channels are black here." if channels else ""
        return super().why_empty(where, value_range) + black

    def what_to_try(self, open_device: Callable[[], Device], settings: Settings) -> str:
        if self._is_cropped or self._promise is not None:
            return ""

        def within(bounds: Bounds, resolution: Resolution) -> Source:
            return GlslSource(self._definition, SourceOptions(resolution, bounds), None)

        return what_to_try(self, within, open_device, settings)

    def facts(self) -> dict[str, str]:
        listed = ", ".join(one.described(name) for name, one in self.parameters.items())
        facts = {"animated": "yes" if self.animated else "no", "parameters": listed or "none"}
        if channels := ", ".join(self._definition.channels):
            facts["channels"] = f"{channels}, read as black"
        return facts

    def _uniforms(self, settings: Settings) -> Inputs:
        names, given = self._definition.uniforms, settings.params.items()
        values = {names[name]: self.parameters[name].uniform(value) for name, value in given}
        return values | dict.fromkeys(self._definition.clocks, clamp32(settings.time))

    def _fill(self, samples: VolumeTexture, settings: Settings, side: int) -> None:
        """With the centres of nodes of that side. Those of side 1 are the grid's own samples."""
        near = None
        if self._promise is not None and side < TOP_SIDE:
            nodes = samples.nodes = samples.nodes or Nodes(samples)
            self._fill(nodes.centres, settings, NODE_SIDE * side)
            nodes.find_sides(self._promise.near_values(self.grid, NODE_SIDE * side, settings.level))
            if side > 1 or self._is_filtered:
                nodes.inherit()
            near = nodes.near_texels()
        self._evaluate_fully(samples, self._uniforms(settings), side, near)

    def _evaluate_fully(
        self, samples: VolumeTexture, uniforms: Inputs, side: int, near: Counted | None
    ) -> None:
        """llvmpipe cuts an invocation's loops short after 65,535 rounds in all.

        Where four samples take more than that, each gets an invocation of its own.
        """
        evaluate = functools.partial(self._evaluate, samples, uniforms, side, near)
        checking = self.checks_samples and samples.device.submitter.may_wait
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
        defines = {"MC_HAS_LOOPS": int(self.checks_samples), "MC_BY_SLOT": int(self._one_at_a_time)}
        defines, own = defines | _listed(near), self._definition.code
        code = Pass("sources/evaluate.pass.glsl", defines, own, has_loops=self.checks_samples)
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


def _has_loops(code: Code) -> bool:
    """Those of our own files count only if the user's code names them."""
    looping = {line.file for line in code.lines if _LOOP.search(line.text)}
    return not all(Path(file).is_relative_to(SHADERS) for file in looping)


def _is_cut_short(samples: VolumeTexture, near: Counted | None) -> bool:
    device, (width, *rows) = samples.device, samples.texels
    with device.arena() as arena:
        inputs = {**_node_inputs(samples), **samples.inputs, "width": width}
        tally = Tally(arena.buffer(4), 1)
        tally.buffer.write(bytes(4))  # for a pass over nothing
        code = Pass("sources/cut_short.pass.glsl", _listed(near))
        device.run(code, near or (rows[0], rows[1], 1), inputs, {"bin": tally})
        device.read(tally.buffer, count := np.empty(1, np.uint32))
    return bool(count[0])


def _node_inputs(samples: VolumeTexture) -> Inputs:
    return {} if samples.nodes is None else samples.nodes.inputs


def _listed(near: Counted | None) -> dict[str, int]:
    return {"MC_LISTED": 1} if near else {}
