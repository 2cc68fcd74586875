"""A field in GLSL as a source. Scenes and formulas both come to this."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcubes_gpu.core.errors import InputError
from mcubes_gpu.core.grid import Grid, box
from mcubes_gpu.gl.device import Device
from mcubes_gpu.gl.glsl import Code
from mcubes_gpu.sources.base import DEFAULT_BOUNDS, DEFAULT_RESOLUTION, Parameter, Source
from mcubes_gpu.sources.options import Bounds, Options, Settings
from mcubes_gpu.sources.texture import VolumeTexture
from mcubes_gpu.sources.threshold import clamp32


@dataclass(frozen=True)
class Definition:
    """GLSL that defines `float field(vec3 p)`, and what it takes."""

    name: str
    code: Code
    parameters: Mapping[str, Parameter]
    uniforms: Mapping[str, str]  # each parameter's name in the code
    animated: bool
    bounds: Bounds = DEFAULT_BOUNDS
    files: tuple[Path, ...] = ()


class GlslSource(Source):
    def __init__(self, definition: Definition, options: Options) -> None:
        self.definition = definition
        self.name, self.parameters = definition.name, definition.parameters
        self.animated = definition.animated
        low, high = box(definition.bounds if options.bounds is None else options.bounds)
        resolution = DEFAULT_RESOLUTION if options.resolution is None else options.resolution
        self.grid = Grid.spanning(low, high, resolution)
        step = self.grid.axes.diagonal()
        reach = np.maximum(abs(low), abs(high))
        if (reach > 1e37).any() or (step < np.maximum(reach * 2.0**-23, 1e-37)).any():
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

    def fill(self, device: Device, samples: VolumeTexture, settings: Settings) -> None:
        program = device.program("sources/evaluate.comp.glsl", appendix=self.definition.code)
        uniforms = self.definition.uniforms
        inputs = {
            **{uniforms[name]: clamp32(value) for name, value in settings.params.items()},
            **self._sampling,
            "time": clamp32(settings.time),
            "mc_samples": samples.texture,
            "mc_start": samples.inputs["texture_start"],
        }
        x, y, z = samples.texture.size
        device.dispatch(program, (-(-x // 64), -(-y // 4), z), inputs)
