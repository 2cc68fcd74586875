"""A field in GLSL as a source. Scenes and formulas both come to this."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mcubes_gpu.core import InputError
from mcubes_gpu.gl import Code, Inputs, Pass, Tally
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
    idle_parameters: Collection[str] = ()


class GlslSource(Source):
    def __init__(self, definition: Definition, options: SourceOptions) -> None:
        low, high = options.corners(definition.bounds)
        super().__init__(definition.name, options.grid(low, high))
        self._definition, self.parameters = definition, definition.parameters
        self.animated, self.files = definition.animated, definition.files
        self.idle_parameters = definition.idle_parameters
        self.checks_samples = bool(re.search(r"\b(for|while)\b", definition.code.text))
        self._one_at_a_time = False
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
        """llvmpipe cuts an invocation's loops short after 65,535 rounds in all.

        Where four samples take more than that, each gets an invocation of its own.
        """
        uniforms = self._definition.uniforms
        inputs = {
            **{uniforms[name]: clamp32(value) for name, value in settings.params.items()},
            **self._sampling,
            "time": clamp32(settings.time),
            "mc_start": samples.inputs["texture_start"],
        }
        self._evaluate(samples, inputs)
        while self.checks_samples and samples.device.submitter.may_wait and _is_cut_short(samples):
            if self._one_at_a_time:
                raise InputError(
                    f"The loops of {self.name} take over 65,000 rounds for a sample, and "
                    f"{samples.device.capabilities.renderer} would cut them short. Use fewer."
                )
            self._one_at_a_time = True
            self._evaluate(samples, inputs)

    def _evaluate(self, samples: VolumeTexture, inputs: Inputs) -> None:
        defines = {"MC_HAS_LOOPS": int(self.checks_samples), "MC_BY_SLOT": int(self._one_at_a_time)}
        code = Pass("sources/evaluate.pass.glsl", defines, self._definition.code)
        texture = samples.texture
        for slot in range(4 if self._one_at_a_time else 1):
            given = {**inputs, "mc_slot": slot, "mc_earlier": texture}
            samples.device.run(code, texture.size, given, {"mc_samples": texture})

    def facts(self) -> dict[str, str]:
        listed = ", ".join(_described(*item) for item in self.parameters.items())
        return {"animated": "yes" if self.animated else "no", "parameters": listed or "none"}


def _is_cut_short(samples: VolumeTexture) -> bool:
    device, (width, *rows) = samples.device, samples.texture.size
    with device.arena() as arena:
        inputs, tally = {"samples": samples.texture, "width": width}, Tally(arena.buffer(4), 1)
        device.run(
            Pass("sources/cut_short.pass.glsl"), (rows[0], rows[1], 1), inputs, {"bin": tally}
        )
        device.read(tally.buffer, count := np.empty(1, np.uint32))
    return bool(count[0])


def _described(name: str, parameter: Parameter) -> str:
    default = "" if parameter.default is None else f" = {parameter.default:g}"
    return name + default + (" ({:g} to {:g})".format(*parameter.range) if parameter.range else "")
