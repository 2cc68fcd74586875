"""A field in GLSL, which is what a scene file, a Shadertoy shader or a formula is parsed into."""

import functools
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from mcubes_gpu.core import SHADERS, Array, clamp32
from mcubes_gpu.fields.parameters import Parameters, Value
from mcubes_gpu.geometry import Bounds
from mcubes_gpu.geometry.grid import DEFAULT_BOUNDS
from mcubes_gpu.gl import Code, Defines, Device, Inputs, Pass, run_over_rows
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
    functions: Mapping[str, str] = field(default_factory=dict)  # prototypes that await sources
    is_pointwise: bool = False  # whether it calls those only at the point itself
    reads_position: bool = True  # whether it uses the point for anything else
    defines: Defines = field(default_factory=dict)  # for the passes that evaluate it
    searches: bool = False  # whether it searches a mesh, which takes loops
    has_colors: bool = False  # whether it defines `vec3 color(vec3 p)`

    @functools.cached_property
    def has_loops(self) -> bool:
        """Whether the user's code loops, itself or by calling our noise functions."""
        looping = {line.file for line in self.code.lines if _LOOP.search(line.text)}
        return self.searches or not all(Path(file).is_relative_to(SHADERS) for file in looping)

    @functools.cached_property
    def color_code(self) -> Code:
        """The code as shaders/fields/color.glsl needs it."""
        return Code(self.code.lines + Code.read(SHADERS / "fields/own_color.glsl").lines)

    def without_parameters(self, names: Collection[str]) -> "GlslField":
        return replace(self, parameters=self.parameters.without(names))

    def inputs(self, time: float, params: Mapping[str, Value]) -> Inputs:
        values = {self.uniforms[n]: self.parameters[n].uniform(one) for n, one in params.items()}
        return values | dict.fromkeys(self.clocks, clamp32(time))

    def evaluate(self, device: Device, inputs: Inputs, points: Array, offsets: Array) -> Array:
        """Return (k, n) values: the field at (3, k) offsets from each of (3, n) points."""
        rows = {"mc_points": as_texels(points.T)}

        def probe(some: Array) -> Array:
            count = len(some)
            defines = {**self.defines, "MC_OFFSETS": count}
            code = Pass("fields/probe.pass.glsl", defines, self.code, count)
            given = {**inputs, "mc_offsets": some.tolist() if count > 1 else some[0]}
            (values,) = run_over_rows(device, code, given, rows, {"mc_values": ("f4", (count,))})
            return values.T

        if self.has_loops:  # one evaluation may use all the iterations that llvmpipe allows
            return device.call(lambda: np.vstack([probe(one[None]) for one in offsets.T]))
        return device.call(lambda: probe(offsets.T))

    def colors(self, device: Device, inputs: Inputs, points: Array) -> Array:
        """Return the (n, 3) colours at (3, n) points."""
        code = Pass("fields/color.pass.glsl", self.defines, self.color_code)
        rows, outputs = {"mc_points": as_texels(points.T)}, {"mc_channels": "3f4"}
        return device.call(lambda: run_over_rows(device, code, inputs, rows, outputs)[0])
