"""A field in GLSL as a source. Scenes and formulas both come to this."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcubes_gpu.core import InputError
from mcubes_gpu.gl import Code, Pass
from mcubes_gpu.sources.base import Parameter, Source
from mcubes_gpu.sources.options import DEFAULT_BOUNDS, Bounds, Settings, SourceOptions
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
    def __init__(self, definition: Definition, options: SourceOptions) -> None:
        low, high = options.corners(definition.bounds)
        super().__init__(definition.name, options.grid(low, high))
        self._definition, self.parameters = definition, definition.parameters
        self.animated, self.files = definition.animated, definition.files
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

    def fill(self, samples: VolumeTexture, settings: Settings) -> None:
        code = Pass("sources/evaluate.pass.glsl", appendix=self._definition.code)
        uniforms = self._definition.uniforms
        inputs = {
            **{uniforms[name]: clamp32(value) for name, value in settings.params.items()},
            **self._sampling,
            "time": clamp32(settings.time),
            "mc_start": samples.inputs["texture_start"],
        }
        samples.device.run(code, samples.texture.size, inputs, {"mc_samples": samples.texture})

    def facts(self) -> dict[str, str]:
        listed = ", ".join(_described(*item) for item in self.parameters.items())
        return {"animated": "yes" if self.animated else "no", "parameters": listed or "none"}


def _described(name: str, parameter: Parameter) -> str:
    default = "" if parameter.default is None else f" = {parameter.default:g}"
    return name + default + (" ({:g} to {:g})".format(*parameter.range) if parameter.range else "")
