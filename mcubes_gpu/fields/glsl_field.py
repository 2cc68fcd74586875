"""A field in GLSL, which is what a scene file, a Shadertoy shader or a formula is parsed into."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcubes_gpu.core import SHADERS, Array, clamp32
from mcubes_gpu.fields.parameters import Parameters, Value
from mcubes_gpu.geometry import Bounds
from mcubes_gpu.geometry.grid import DEFAULT_BOUNDS
from mcubes_gpu.gl import Code, Device, Inputs, Pass, run_over_rows
from mcubes_gpu.parallel.sparse import as_texels

_LOOP = re.compile(r"\b(for|while|value_noise|fractal_noise)\b")


@dataclass(frozen=True)
class GlslField:
    """GLSL that defines `float field(vec3 p)`, with its parameters."""

    name: str
    code: Code
    parameters: Parameters
    uniforms: Mapping[str, str]  # each parameter's name in the code
    animated: bool
    bounds: Bounds = DEFAULT_BOUNDS
    files: tuple[Path, ...] = ()  # the scene file and its includes
    clocks: tuple[str, ...] = ("time",)  # the uniforms that take the time
    is_shadertoy: bool = False
    channels: tuple[str, ...] = ()  # the Shadertoy channels that it reads

    @functools.cached_property
    def has_loops(self) -> bool:
        """Whether the user's code loops, itself or by calling our noise functions."""
        looping = {line.file for line in self.code.lines if _LOOP.search(line.text)}
        return not all(Path(file).is_relative_to(SHADERS) for file in looping)

    def inputs(self, time: float, params: Mapping[str, Value]) -> Inputs:
        values = {self.uniforms[n]: self.parameters[n].uniform(one) for n, one in params.items()}
        return values | dict.fromkeys(self.clocks, clamp32(time))

    def evaluate(self, device: Device, inputs: Inputs, points: Array, offsets: Array) -> Array:
        """Return (k, n) values: the field at (3, k) offsets from each of (3, n) points."""
        rows = {"mc_points": as_texels(points.T)}

        def probe(some: Array) -> Array:
            count = len(some)
            code = Pass("fields/probe.pass.glsl", {"MC_OFFSETS": count}, self.code, count)
            given = {**inputs, "mc_offsets": some.tolist() if count > 1 else some[0]}
            (values,) = run_over_rows(device, code, given, rows, {"mc_values": ("f4", (count,))})
            return values.T

        if self.has_loops:  # one evaluation may use all the iterations that llvmpipe allows
            return device.call(lambda: np.vstack([probe(one[None]) for one in offsets.T]))
        return device.call(lambda: probe(offsets.T))
